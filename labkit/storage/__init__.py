"""Where a person's work is kept: the home folder, atomic writes, saves and autosaves."""
