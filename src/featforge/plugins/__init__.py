"""Finding and loading the code that a user names."""
