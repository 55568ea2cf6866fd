"""GPMVRFC, GPRFC, their objectives, the controls and recipes."""
