"""`python -m featforge`."""

from featforge.cli import main

main(prog_name="featforge")
