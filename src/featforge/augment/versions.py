"""Each variant's version, which a workflow reads to know when stored tables are stale."""

# Raise one of these when the same seed gives another result.
SEARCH = 1  # Either engine, or a fitness.
PREPARATION = 1  # Grouping, scaling, jitter, sampling or naming.
CONTROL = 1
STEALTH = 1
ADVERSARIAL = 1

VERSIONS = {
    "gpmvrfc": PREPARATION + SEARCH,
    "gprfc": PREPARATION + SEARCH,
    "stealth": PREPARATION + SEARCH + STEALTH,
    "adversarial": PREPARATION + SEARCH + ADVERSARIAL,
    "trimmed": PREPARATION,
    "linear": PREPARATION + CONTROL,
    "noise": PREPARATION + CONTROL,
}
