"""The student's side: compare, diagnose, render. Imports numpy and nothing else of ours."""

from purrceptron.selfcheck.notebook import check, score_card

__all__ = ["check", "score_card"]
