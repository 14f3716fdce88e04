"""What people write about a town: hours, assumptions, services and proposals."""
