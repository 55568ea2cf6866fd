# FORWARDER
from featforge.problems.planting.model import Copula, usable_columns  # noqa: F401
