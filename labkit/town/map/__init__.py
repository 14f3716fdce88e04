"""OpenStreetMap files, and the streets, buildings and distances that come from them."""
