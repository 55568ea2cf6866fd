# Every built-in selector on every track of suite v2. The rows go to planted.csv.
# A track leaves out the selectors that would take too long on it.
run: suite_v2

planted: {suite: v2, tracks: [classification, regression, real, varied, own_size]}

selectors: [ranking, sfs, sbs, sffs, sfbs, jmi, l1svc, tree, anova, lasso, rfe, forest, boosting,
            boosted_rfe, permutation, relieff, boruta, mrmr, cmim, cfs, fcbf, hsic_lasso, foci,
            panel]
