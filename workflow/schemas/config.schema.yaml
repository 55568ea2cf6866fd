$schema: https://json-schema.org/draft/2020-12/schema
title: A featforge config
# `description` completes the sentence "expected ..." in error messages. A selector's block is
# checked by its `Entry`.
# The names that a `$ref` allows come from their declarations: see featforge.experiment.config.
type: object
required: [run]
additionalProperties: false

$defs:
  count: &count {type: integer, minimum: 1}
  single: &single {type: [number, "null"], description: a number such as 5 or 1.0e-6}
  limit: &limit {type: [number, "null"], exclusiveMinimum: 0, default: null}
  cap: &cap {type: [integer, "null"], minimum: 1}
  names: &names
    description: a list of names
    type: array
    uniqueItems: true
    items: {type: string, description: a name (quote one that looks like a number)}
  by_method: &by_method
    description: a whole number, or one under each of `gpmvrfc` and `gprfc`
    type: [integer, object, "null"]
    additionalProperties: false
    properties: {gpmvrfc: *single, gprfc: *single}

  # The settings that a dataset's own block can override.
  settings: &settings
    seeds:
      description: a number of seeds, or a list of them
      type: [integer, array]
      minimum: 1
      maximum: 10000
      minItems: 1
      uniqueItems: true
      items: {type: integer, minimum: 0, maximum: 4294967295}
      default: 40
    variants:
      <<: *names
      items: {$ref: "#/$defs/variant"}
      default: [gpmvrfc, gprfc]
    selectors:
      type: object
      minProperties: 1
      propertyNames:
        description: a name that starts with a letter or digit
        pattern: ^\w[^\x00-\x1f]{0,99}\Z
      additionalProperties: {type: object, description: keys such as `class` and `params`}
    max_features: {<<: *cap, default: null}
    reference: {type: [string, "null"], default: null}
    repeats: {<<: *count, default: 30}
    time_limit: {type: [number, "null"], exclusiveMinimum: 0, default: 3600}
    split: {$ref: "#/$defs/split", default: grouped}
    task: {$ref: "#/$defs/task", default: null}
    classifier:
      if: {type: object}
      then:
        required: [class]
        additionalProperties: false
        properties: {class: {type: string}, params: {type: object}}
      else: {$ref: "#/$defs/model"}
      default: knn
    metric: {$ref: "#/$defs/metric", default: accuracy}
    audit:
      type: object
      additionalProperties: false
      default: {}
      properties:
        seeds: {type: integer, minimum: 0, default: 1}
        variants:
          type: [array, "null"]
          minItems: 1
          uniqueItems: true
          items: {$ref: "#/$defs/audited_variant"}
          default: null
    engine: {$ref: "#/$defs/engine", default: compiled}
    objective: {$ref: "#/$defs/objective", default: paper}
    leftover: {enum: [keep, drop], default: keep}
    fit_rows: {enum: [all, train], default: all}
    # The search's settings get their defaults, and the check of their values, from
    # featforge.augment.parameters.
    population_size: *single
    generations: *by_method
    gp:
      type: object
      additionalProperties: false
      default: {}
      properties:
        n_trees: *by_method
        group_size: *single
        max_groups: *single
        max_rows: *single
        sample_rows: *single
        offset: *single
        jitter: {type: array, items: *single}
        elites: *single
        tournament_size: *single
        crossover_rate: *single
        function_rate: *single
        full_rate: *single
        min_initial_depth: *single
        initial_depth: *by_method
        max_depth: *single
        max_crossover_size: *by_method

properties:
  run:
    description: a folder name of letters, digits, spaces and . _ + -
    type: string
    pattern: ^\w[\w .+-]*(/\w[\w .+-]*)*\Z
  datasets:
    type: object
    additionalProperties:
      description: keys such as `path` and `target`
      type: object
      additionalProperties: false
      dependentRequired: {path: [target], target: [path]}
      properties:
        <<: *settings
        path: {type: string, minLength: 1}
        target: &column {type: string, description: a column's name (quote one that looks like a number)}
        title: {type: string}
        exclude: *names
        hide: *names
        groups: *column
        as_features: *names
        categories: *names
        missing: {type: array, items: {type: [number, string]}, description: a list of no-data codes}
        skip: *names
  <<: *settings
  attempts: {<<: *count, maximum: 10, default: 3}
  limits:
    type: object
    additionalProperties: false
    default: {}
    properties: {hours: *limit, memory_gb: *limit}
  planted:
    description: keys such as `problems`, or {} for the defaults
    type: object
    if: {required: [suite]}
    then:
      additionalProperties: false
      properties:
        suite: {$ref: "#/$defs/suite"}
        tracks: {<<: *names, minItems: 1}  # the suite says which it has; its first is the default
    else:
      additionalProperties: false
      properties:
        problems: {<<: *count, maximum: 100000, default: 60}
        variants:
          <<: *names
          minItems: 1
          items: {$ref: "#/$defs/planted_variant"}
          default: [gpmvrfc]
        shapes:
          <<: *names
          minItems: 1
          items: {enum: [linear, bent, interaction, curves, pairs, triples, suppressors]}
          default: [linear, bent, interaction]
        wide: {type: boolean, default: false}
        twins: {type: boolean, default: false}
        seed: {type: integer, minimum: 0, maximum: 4294967295, default: 0}
  figures:
    type: object
    additionalProperties: false
    default: {}
    properties:
      width: {type: number, minimum: 2, maximum: 40, default: 7.0}
      font: {type: string, default: DejaVu Sans}
      font_size: {type: number, minimum: 3, maximum: 40, default: 8}
      formats: {<<: *names, minItems: 1, items: {enum: [pdf, png, svg]}, default: [pdf, png]}
      dpi: {type: integer, minimum: 30, maximum: 1200, default: 300}
  combined:
    description: keys such as `datasets`, or {} for the defaults
    type: object
    additionalProperties: false
    properties:
      datasets:
        <<: *names
        minItems: 1
        items:
          enum: &eleven [australian, breast-cancer, cleve, crx, german, heart, hepatitis, labor,
                         lymphography, pima, tic-tac-toe]
        default: *eleven
      # It shuffles the searches' folds and seeds PANE. WEKA's default is 1.
      seed: {type: integer, minimum: 0, default: 1}
      repeats: {<<: *count, default: 10}  # of the 10-fold cross-validation in Tables 1 to 6
      learners:  # They validate the subsets. C4.5 selects them, and must be one.
        <<: *names
        items: {enum: &learners [c45, naive_bayes, adaboost, dst, pane]}
        contains: {const: c45}
        default: *learners
      # Also select inside each training set, for the nested estimate and stability.
      nested: {type: boolean, default: true}
