"""A numpy course with a checker that names your mistake, and its autograder."""
