# FORWARDER
from featforge.papers.bratu_potolea import FORMAT, LEARNERS, VALIDATION_VERSION  # noqa: F401
