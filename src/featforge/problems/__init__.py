"""What a selector is given, and how its choice is scored."""
