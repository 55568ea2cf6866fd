# Every built-in selector on every track of the frozen suite. The rows go to planted.csv.
# A track leaves out the selectors that would take too long on it.
run: suite

planted: {suite: v1, tracks: [classification, regression, wide]}

selectors: [ranking, sfs, sbs, sffs, sfbs, jmi, l1svc, tree, anova, lasso, rfe, forest, boosting,
            permutation, relieff, boruta, mrmr, cmim, cfs, fcbf, hsic_lasso, foci]
