"""Name the cause of a failure."""
