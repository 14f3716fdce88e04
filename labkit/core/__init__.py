"""What every model needs: keyed random draws, units, field types, validation and errors."""
