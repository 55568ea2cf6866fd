# FORWARDER
from featforge.reporting.notes import (  # noqa: F401
    dataset_note,
    failures,
    footer,
    metric_title,
    seed_count,
    skipped,
)
