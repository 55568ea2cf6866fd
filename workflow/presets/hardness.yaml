# Every kind of created column side by side, from plain copies to the hardest, for every selector.
# `--config run=reference/hardness` makes the copy that is committed with the reference run.
run: hardness

datasets: [wine, vehicle]
split: random  # the first paper's
seeds: 5
variants: [linear, noise, gprfc, gpmvrfc, stealth, adversarial]
audit: {seeds: 5}
