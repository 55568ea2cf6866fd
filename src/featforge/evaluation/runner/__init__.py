"""Running one selector, here or in a process of its own."""
