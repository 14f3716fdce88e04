"""What an evening came to, as sentences, tables and frames."""
