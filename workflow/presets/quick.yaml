# Every dataset, method and selector in a few minutes on two cores: `make run`.
# Few seeds and a small search show the pipeline at work, and are not the paper's results.
run: quick

datasets:
  iris:
    leftover: drop
    seeds: 5
    # The second paper's selector is affordable on a table this narrow.
    selectors: [ranking, sfs, sbs, sffs, sfbs, jmi, l1svc, tree, combined, all_columns, true_sources]
  wine: {leftover: drop, seeds: 5, audit: {seeds: 1}}
  wdbc: {leftover: drop, seeds: 2}
  dermatology: {leftover: drop}
  vehicle: {leftover: drop}
  segmentation: {leftover: drop}
  libras: {leftover: drop}

seeds: 1
repeats: 2
audit: {seeds: 0}
population_size: 128
generations: 15

# On each of the five tables that have enough numeric columns.
planted: {problems: 6}

combined:
  datasets: [breast-cancer]
  repeats: 2
