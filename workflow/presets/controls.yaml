# The first paper's experiment beside three controls. trimmed shows what dropping the leftover
# columns does by itself; linear and noise are as wide as GPMVRFC's table, with plain copies and
# with shuffled columns in place of the evolved ones.
run: controls

datasets: [iris, wine, wdbc, dermatology, vehicle, segmentation, libras]
leftover: drop
split: random  # the paper's, which takes repeated rows as independent
variants: [gpmvrfc, gprfc, trimmed, linear, noise]
