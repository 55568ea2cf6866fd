# `featforge run` runs this and writes results/<run>/report.html.
# It runs only what is listed here. Every key is described in featforge's docs/config.md.
run: first

datasets:
  wine: {split: random}     # the first paper's plain split; leave it out for your own tables
  # mine:
  #   path: mine.csv        # CSV, TSV, ARFF, xlsx or Parquet
  #   target: class         # the column to predict
  #   hide: [id]            # columns that selectors never see
  #   categories: [zip]     # columns of numbers that are labels
  #   groups: person        # if several rows belong to one person or specimen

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

# Problems with each table's look and a planted target, which tell selectors apart far better than
# its own labels can. A table needs six numeric columns with ten distinct values or more.
planted: {problems: 40}

# A quick budget. Delete these lines for the paper's: 40 seeds, 30 repeats, 1024 x 200.
seeds: 5                    # a verdict needs five or more
repeats: 2
population_size: 128
generations: 15
