"""Where a service should go: the candidates, their screening, their ranking and the search."""
