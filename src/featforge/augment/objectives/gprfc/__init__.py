"""GPRFC's objective: like the source, and unlike one another."""
