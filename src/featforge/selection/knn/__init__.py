"""Compiled nearest neighbours, for scoring many subsets."""
