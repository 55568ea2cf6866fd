"""Whether one selector is better than another."""
