"""The results of an evening, as sentences, tables and data frames."""
