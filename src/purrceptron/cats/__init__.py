"""Draw, fetch, import or pack the pictures that the lessons learn from."""
