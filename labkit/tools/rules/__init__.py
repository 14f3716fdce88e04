"""The rules of the yard, as small functions over its state."""
