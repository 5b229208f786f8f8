"""Hides an optional package of jsonschema's, which takes over a second to import."""

raise ImportError
