"""`benchmark`: running selectors on problems, and the result."""
