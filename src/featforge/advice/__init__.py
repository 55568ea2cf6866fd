"""Which columns of a user's table to keep, and what to expect of them: `featforge.select`."""
