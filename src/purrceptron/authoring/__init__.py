"""Declare exercises; build and audit the release."""

from purrceptron.authoring.declare import Exercise, Mistake

__all__ = ["Exercise", "Mistake"]
