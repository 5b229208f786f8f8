"""`nbgrader db assignment add --duedate "… -0500"` means hours and minutes, and not seconds."""

from nbgrader import utils

from purrceptron.gradebook.times import read_timestamp

utils.parse_utc = read_timestamp
