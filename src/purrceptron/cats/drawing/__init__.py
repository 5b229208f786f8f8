"""The drawn set: cartoon cats, and other things, from a seed."""
