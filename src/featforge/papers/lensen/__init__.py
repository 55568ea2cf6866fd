"""Lensen, Xue and Zhang (2018): evolving redundant columns."""
