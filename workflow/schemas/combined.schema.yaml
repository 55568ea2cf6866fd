description: The second paper's experiment.
type: object
additionalProperties: false
properties:
  datasets:
    description: Which of the paper's eleven datasets to run.
    type: array
    minItems: 1
    uniqueItems: true
    items:
      enum: &datasets
        - australian
        - breast-cancer
        - cleve
        - crx
        - german
        - heart
        - hepatitis
        - labor
        - lymphography
        - pima
        - tic-tac-toe
    default: *datasets
  seed:
    description: Shuffles the searches' folds and seeds PANE. WEKA's default is 1.
    type: integer
    minimum: 0
    default: 1
  repeats:
    description: Repeats of the 10-fold cross-validation in Tables 1 to 6.
    type: integer
    minimum: 1
    default: 10
  learners:
    description: The classifiers that validate the subsets. C4.5 selects them, and must be one.
    type: array
    uniqueItems: true
    items:
      enum: &learners [c45, naive_bayes, adaboost, dst, pane]
    contains:
      const: c45
    default: *learners
  nested:
    description: Also select inside each training set, for the nested estimate and stability.
    type: boolean
    default: true
