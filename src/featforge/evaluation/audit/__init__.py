"""How hard created columns are to recognise as redundant."""

# Raise it when a measure of hardness, or its forest, gives another value.
AUDIT_VERSION = 1
