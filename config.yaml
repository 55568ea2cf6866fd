# The experiments of both papers, in full. `featforge plan` prints what they cost, and
# docs/config.md lists the keys. The values here are also the defaults of any other config,
# except for `run`, `datasets` and `combined`.

# Results go to results/<run>/.
run: paper

# Each name is a target too. Your own table is `NAME: {path: FILE, target: COLUMN}`. A dataset's
# block can override any setting from `seeds` to `gp`.
datasets:
  # The paper's widths come from dropping the columns left over after the last full group. Its
  # plain random split takes all rows as independent, though some of these tables repeat rows.
  iris: {leftover: drop, split: random}
  wine: {leftover: drop, split: random}
  wdbc: {leftover: drop, split: random}
  dermatology: {leftover: drop, split: random}
  vehicle: {leftover: drop, split: random}
  segmentation: {leftover: drop, split: random}
  libras: {leftover: drop, split: random}

# How many seeds, counting from 0, or a list of them. A seed decides the split and the evolution.
seeds: 40

# The tables to compare with the original: gpmvrfc, gprfc, the controls trimmed, linear and noise,
# and the harder stealth and adversarial.
variants: [gpmvrfc, gprfc]

# Your own selector is `- NAME: {class: FILE.py:Class, params: {...}}`.
selectors:
  - ranking       # information gain
  - sfs           # sequential forward selection
  - sbs           # sequential backward selection
  - sffs          # floating forward
  - sfbs          # floating backward
  - jmi           # joint mutual information
  - l1svc         # the non-zero weights of an L1 linear SVM
  - tree          # the columns that a decision tree uses
  - all_columns   # baseline: keep everything
  - true_sources  # baseline: keep what the original had

max_features: null # where rankings, forward searches and curves stop; null is every column
reference: null    # the selector that verdicts compare the others with; null is the first
repeats: 30        # runs of l1svc and tree on each table
time_limit: 3600   # seconds for one of your own selectors on one table; null for no limit
split: grouped     # identical rows and `groups` stay together; random is the first paper's split
task: null         # classification or regression; bundled tables know theirs
classifier: knn    # scores each selection: knn, naive_bayes, tree or {class: ..., params: ...}
metric: accuracy   # or balanced_accuracy, f1_macro, matthews_corrcoef; in regression r2 or rmse

# How hard the created columns are to see through, measured on each dataset's first seeds.
audit:
  seeds: 1         # 0 turns it off
  variants: null   # null is all of `variants`; a list may name others too

engine: compiled   # or gplearn, the plain and far slower twin
objective: paper   # or release, the looser fitness of the authors' code
leftover: keep     # or drop: the columns that fill no GPMVRFC group
fit_rows: all      # or train: evolve without seeing the test rows
population_size: 1024                    # individuals in each generation
generations: {gpmvrfc: 200, gprfc: 100}  # one number sets both

# The rest of the search.
gp:
  n_trees: {gpmvrfc: 10, gprfc: 5}              # created columns for each group
  group_size: null                              # sources in a GPMVRFC group; null is Equation 3
  max_groups: null                              # evolve only this many groups; null is all
  max_rows: 5000                                # a longer table evolves on a sample; null for none
  sample_rows: null                             # 128 speeds up GPMVRFC on a long table
  offset: 0.001                                 # added to what trees read, to keep it from zero
  jitter: [1.0e-6, 1.0e-3]                      # the range of the noise that parts equal rows
  elites: 10                                    # the best, who pass on unchanged
  tournament_size: 7                            # individuals who compete to be a parent
  crossover_rate: 0.6                           # the rest is mutation
  function_rate: 0.9                            # how often an operator picks a function, not a leaf
  full_rate: 0.5                                # the share of first trees built full, not grown
  min_initial_depth: 2                          # a new tree's depth limit is drawn from this ...
  initial_depth: {gpmvrfc: 10, gprfc: 15}       # ... to this
  max_depth: 15                                 # no child may be deeper
  max_crossover_size: {gpmvrfc: 10, gprfc: 15}  # nodes that crossover may grow a tree to, or null

# Tries for a job that fails or is killed. On a cluster, each asks for more time and memory.
attempts: 3

# The most that one job may ask of a cluster; null for no limit.
limits: {hours: null, memory_gb: null}

# Planted problems are no part of either paper. This block would add them for each dataset.
# planted: {problems: 60, variants: [gpmvrfc]}

figures:
  width: 7.0           # inches
  font: DejaVu Sans    # any installed family
  font_size: 8         # points
  formats: [pdf, png]  # and svg
  dpi: 300             # of a PNG

# The second paper. Without this block, none of it is run.
combined:
  # Any of the second paper's datasets.
  datasets: [australian, breast-cancer, cleve, crx, german, heart, hepatitis, labor, lymphography,
             pima, tic-tac-toe]
  learners: [c45, naive_bayes, adaboost, dst, pane]  # c45 is required
  seed: 1       # shuffles the searches' folds; 1 is WEKA's default
  repeats: 10   # of the 10-fold validation
  nested: true  # also estimate accuracy with the selection inside each fold
