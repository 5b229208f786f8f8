"""Find the faulty line of a wrong answer, with no solution to compare it with."""
