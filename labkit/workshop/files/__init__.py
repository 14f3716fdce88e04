"""The workshop's files: saves, content folders, item tables and the state file."""
