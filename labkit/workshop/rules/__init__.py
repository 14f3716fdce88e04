"""The rules of the workshop, as small functions over its state."""
