"""What every model needs: keyed luck, atomic saves, reading content, errors."""
