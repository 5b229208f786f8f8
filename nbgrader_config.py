from purrceptron.plugins import configure

c = get_config()  # noqa: F821

# Gives nbgrader's commands and Formgrader's buttons the same build, grader, feedback and export
# as the purrceptron commands. Your own settings go below.
configure(c, __file__)

c.CourseDirectory.course_id = "purrceptron"

# What each student's code may use. These are the defaults, unless a master needs more.
# c.Purrceptron.cpu_seconds = 3
# c.Purrceptron.memory_mb = 2048
# c.Purrceptron.file_mb = 16
# c.Purrceptron.allow_processes = False
# c.Purrceptron.allow_network = False
