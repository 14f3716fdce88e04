"""The five steps of the map screen."""
