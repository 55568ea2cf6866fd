"""Reading tables, and the bundled datasets."""
