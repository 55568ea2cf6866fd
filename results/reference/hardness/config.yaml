seeds: 5
variants:
- linear
- noise
- gprfc
- gpmvrfc
- stealth
- adversarial
selectors:
  ranking: {}
  sfs: {}
  sbs: {}
  sffs: {}
  sfbs: {}
  jmi: {}
  l1svc: {}
  tree: {}
  all_columns: {}
  true_sources: {}
max_features: null
reference: null
repeats: 30
time_limit: 3600
split: random
task: null
classifier: knn
metric: accuracy
audit:
  seeds: 5
  variants: null
engine: compiled
objective: paper
leftover: keep
fit_rows: all
population_size: 1024
generations:
  gpmvrfc: 200
  gprfc: 100
gp:
  n_trees:
    gpmvrfc: 10
    gprfc: 5
  group_size: null
  max_groups: null
  max_rows: 5000
  sample_rows: null
  offset: 0.001
  jitter:
  - 1.0e-06
  - 0.001
  elites: 10
  tournament_size: 7
  crossover_rate: 0.6
  function_rate: 0.9
  full_rate: 0.5
  min_initial_depth: 2
  initial_depth:
    gpmvrfc: 10
    gprfc: 15
  max_depth: 15
  max_crossover_size:
    gpmvrfc: 10
    gprfc: 15
run: reference/hardness
datasets:
  wine: {}
  vehicle: {}
attempts: 3
limits:
  hours: null
  memory_gb: null
figures:
  width: 7.0
  font: DejaVu Sans
  font_size: 8
  formats:
  - pdf
  - png
  dpi: 300
