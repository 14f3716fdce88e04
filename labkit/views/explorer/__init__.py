"""The explorer, which shows any model, and the parts that it shares with the built-in screens."""
