"""The rules of the evening, as small functions over its state."""
