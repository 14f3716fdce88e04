"""Small models to try the explorer on."""
