"""GPMVRFC's objective: redundancy times difference."""
