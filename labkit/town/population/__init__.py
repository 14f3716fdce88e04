"""Who lives in the town, when they are free, and which groups they belong to."""
