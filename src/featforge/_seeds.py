"""Seeds derived from named axes, so that no result depends on the order of the work."""

import hashlib
import json


def derive_seed(seed: int, *axes: str | int) -> int:
    """Return a 32-bit seed for one named use of `seed`, as in `derive_seed(3, "split")`."""
    name = json.dumps([axis if isinstance(axis, str) else int(axis) for axis in (seed, *axes)])
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4], "big")
