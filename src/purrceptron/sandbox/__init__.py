"""Start, confine, meter and end a child process, and talk to it."""
