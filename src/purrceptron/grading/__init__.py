"""Recover a submission, run it confined, judge it, record it."""
