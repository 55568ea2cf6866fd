# The run that is committed in results/reference/: the papers' full settings, with the trimmed
# control, and with fewer seeds on the costlier datasets.
run: reference

datasets:
  iris: {seeds: 40}
  wine: {seeds: 40}
  wdbc: {seeds: 1}
  dermatology: {seeds: 6}
  vehicle: {seeds: 6}
  segmentation: {seeds: 6}
  libras: {seeds: 1}

leftover: drop
variants: [gpmvrfc, gprfc, trimmed]
audit: {seeds: 5, variants: [gpmvrfc, gprfc, linear]}

combined: {}
