"""The workshop's files: saves, content folders, item lists and the state file."""
