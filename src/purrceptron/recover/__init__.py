"""From uploaded bytes to the cells to run."""
