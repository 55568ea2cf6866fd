"""The objective that misleads a ranking."""
