"""How hard created columns are to recognise as redundant."""
