"""The served app: a Panel shell around the same views that notebooks show."""
