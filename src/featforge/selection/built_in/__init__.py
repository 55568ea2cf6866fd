"""How each built-in selector chooses, one module a family. `catalogue.py` declares them."""
