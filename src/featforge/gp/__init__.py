"""Multi-tree genetic programming: trees, variation and the two engines."""
