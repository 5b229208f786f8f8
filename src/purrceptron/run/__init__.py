"""Run cells in order, call answers, and lend stand-ins."""
