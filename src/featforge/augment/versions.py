"""Each variant's version, as `catalogue` declares it."""

from featforge.augment.catalogue import VARIANTS

VERSIONS = {name: variant.version for name, variant in VARIANTS.items()}
