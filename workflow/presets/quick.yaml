# Both papers and a small benchmark in a few minutes on two cores: `make run`.
# Few seeds and a small search show the pipeline at work, and are not the papers' results.
run: quick

datasets:
  iris: {leftover: drop, seeds: 5}
  wine: {leftover: drop, seeds: 5, audit: {seeds: 1}}
  wdbc: {leftover: drop}
  # Only a few groups of the larger tables evolve, which keeps the searches short.
  dermatology: &larger {leftover: drop, max_features: 16, gp: {max_groups: 3, max_rows: 400}}
  vehicle: *larger
  segmentation: *larger
  libras: *larger

split: random  # the first paper's, which takes repeated rows as independent
seeds: 1
repeats: 2
audit: {seeds: 0}
population_size: 128
generations: 15
figures: {dpi: 150}

# On each of the five tables that have enough numeric columns.
planted: {problems: 6}

combined:
  datasets: [breast-cancer]
  repeats: 2
  nested: false
