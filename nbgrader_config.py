from purrceptron.plugins import configure

c = get_config()  # noqa: F821

# Gives nbgrader's commands and Formgrader's buttons the same build, grader, feedback and export
# as the purrceptron commands. Your own settings go below.
configure(c, __file__)

c.CourseDirectory.course_id = "purrceptron"

# What each student's code may use. These are the defaults.
# c.Purrceptron.cpu_seconds = 3
# c.Purrceptron.idle_seconds = 10
# c.Purrceptron.run_all_seconds = 300
# c.Purrceptron.memory_mb = 2048
# c.Purrceptron.file_mb = 16
