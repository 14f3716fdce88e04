"""The explorer's four tabs."""
