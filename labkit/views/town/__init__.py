"""The town's results, as charts and reports."""
