"""Views: plain ipywidgets trees, the same in a notebook and in the served app."""
