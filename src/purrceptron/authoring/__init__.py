"""What a lesson's checks.py imports."""

from purrceptron.authoring.declare import Exercise, Mistake

__all__ = ["Exercise", "Mistake"]
