# FORWARDER
from featforge.problems.frozen.challenges import CHALLENGES, Challenge  # noqa: F401
