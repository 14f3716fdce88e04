"""A town's folder, the tables that users bring, and the files that results go to."""
