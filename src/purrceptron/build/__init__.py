"""Make a release from a master, and audit it."""
