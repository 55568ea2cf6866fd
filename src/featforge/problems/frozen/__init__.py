"""The frozen suite: planted problems that are the same for everyone."""
