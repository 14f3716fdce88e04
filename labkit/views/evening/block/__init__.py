"""The block, drawn as a small model that can be panned, zoomed and turned."""
