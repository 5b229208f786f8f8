"""The instructor's term: collect, feedback, report, export."""
