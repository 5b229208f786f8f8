class Problem(Exception):
    """Bad usage or input. The message names the cause and the next step."""
