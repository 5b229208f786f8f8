"""Judge submissions, here or on a cluster, and know which results are out of date."""
