"""Single edits of the student's code: the small slips that beginners make, undone."""
