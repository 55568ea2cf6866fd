"""Seeds derived from named axes, so that no result depends on the order of the work."""

import hashlib
import json
from numbers import Integral
from typing import Any


def derive_seed(seed: int, *axes: str | int) -> int:
    """Return a 32-bit seed for one named use of `seed`, as in `derive_seed(3, "split")`."""
    name = json.dumps([axis if isinstance(axis, str) else int(axis) for axis in (seed, *axes)])
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4], "big")


def integer_seed(random_state: Any) -> int:
    """Return an integer `random_state` as it is, or draw one as scikit-learn would."""
    if isinstance(random_state, Integral):
        return int(random_state)
    from sklearn.utils import check_random_state  # planning a run imports this module

    return int(check_random_state(random_state).randint(2**31 - 1))
