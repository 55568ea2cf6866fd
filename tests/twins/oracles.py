"""Numbers that the first paper's authors' code, JIDT and WEKA gave."""

import json
from pathlib import Path


def oracle(name):
    return json.loads((Path(__file__).parents[1] / "oracles" / f"{name}.json").read_text())
