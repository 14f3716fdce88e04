"""Access measures, and the words and tables that explain the town's results."""
