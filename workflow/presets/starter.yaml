# `featforge run` runs this and writes results/<run>/report.html.
# It runs only what is listed here. Every key is described in featforge's docs/config.md.
run: first

datasets:
  iris:
  # mine:
  #   path: mine.csv        # CSV, TSV, ARFF, xlsx or Parquet
  #   target: class         # the column to predict
  #   exclude: [id]         # columns not to build on

selectors:
  ranking:
  sffs:
  jmi:
  all_columns:
  true_sources:
  # mine:
  #   class: mine.py:MySelector   # try it first: featforge check-selector mine.py:MySelector
  #   params: {k: 5}

reference: ranking          # verdicts compare every other selector with this one
variants: [gpmvrfc, noise]  # also gprfc, linear, trimmed, stealth and adversarial
metric: accuracy            # or balanced_accuracy

# A quick budget. Delete these lines for the paper's: 40 seeds, 30 repeats, 1024 x 200.
seeds: 5                    # a verdict needs five or more
repeats: 2
population_size: 128
generations: 15
