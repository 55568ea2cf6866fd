"""What a report says of planted problems, from their tidy rows alone."""
