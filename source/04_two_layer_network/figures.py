"""The figures and toy data of lesson 4."""
