# FORWARDER
from featforge.problems.frozen import SUITES

SUITE = SUITES["v2"]
