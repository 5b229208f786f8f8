"""Collect from and export to a learning management system."""
