"""Mutual information, entropy and discretisation."""
