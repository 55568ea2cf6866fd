# config.yaml in full, with the trimmed control and the audit on five seeds.
run: reference

datasets: [iris, wine, wdbc, dermatology, vehicle, segmentation, libras]
leftover: drop
split: random  # the paper's, which takes repeated rows as independent
variants: [gpmvrfc, gprfc, trimmed]
audit: {seeds: 5, variants: [gpmvrfc, gprfc, linear]}

combined: {}
