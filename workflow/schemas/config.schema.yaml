$schema: https://json-schema.org/draft/2020-12/schema
title: A featforge config
# `description` completes the sentence "expected ..." in error messages. The block `combined` is
# in combined.schema.yaml, and a selector's block is checked by featforge.evaluation.entries.
type: object
required: [run]
additionalProperties: false

$defs:
  count: &count {type: integer, minimum: 1}
  rate: &rate {type: number, minimum: 0, maximum: 1}
  cap: &cap {type: [integer, "null"], minimum: 1}
  names: &names
    description: a list of names
    type: array
    uniqueItems: true
    items: {type: string, description: a name (quote one that looks like a number)}
  by_method: &by_method
    description: a whole number, or one under each of `gpmvrfc` and `gprfc`
    type: [integer, object]
    minimum: 1
    additionalProperties: false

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
      items: {enum: [original, gpmvrfc, gprfc, trimmed, linear, noise, stealth, adversarial]}
      default: [gpmvrfc, gprfc]
    selectors:
      type: object
      minProperties: 1
      propertyNames:
        description: a name that starts with a letter or digit
        pattern: ^\w[^\x00-\x1f]{0,99}\Z
      additionalProperties: {type: object, description: keys such as `class` and `params`}
      default:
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
    reference: {type: [string, "null"], default: null}
    repeats: {<<: *count, default: 30}
    time_limit: {type: [number, "null"], exclusiveMinimum: 0, default: 3600}
    classifier:
      if: {type: object}
      then:
        required: [class]
        additionalProperties: false
        properties: {class: {type: string}, params: {type: object}}
      else: {enum: [knn, naive_bayes, tree]}
      default: knn
    metric:
      enum: [accuracy, balanced_accuracy, f1_macro, matthews_corrcoef]
      default: accuracy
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
          items: {enum: [gpmvrfc, gprfc, linear, noise, stealth, adversarial]}
          default: null
    engine: {enum: [compiled, gplearn], default: compiled}
    objective: {enum: [paper, release], default: paper}
    leftover: {enum: [keep, drop], default: keep}
    fit_rows: {enum: [all, train], default: all}
    population_size: {type: integer, minimum: 2, default: 1024}
    generations:
      <<: *by_method
      properties: {gpmvrfc: {<<: *count, default: 200}, gprfc: {<<: *count, default: 100}}
      default: {}
    gp:
      type: object
      additionalProperties: false
      default: {}
      properties:
        n_trees:
          <<: *by_method
          properties: {gpmvrfc: {<<: *count, default: 10}, gprfc: {<<: *count, default: 5}}
          default: {}
        group_size: {<<: *cap, default: null}
        max_rows: {<<: *cap, default: 5000}
        offset: {type: number, minimum: 0, default: 0.001}
        jitter:
          type: array
          minItems: 2
          maxItems: 2
          items: {type: number, minimum: 0, description: a number such as 1.0e-6}
          default: [1.0e-6, 1.0e-3]
        elites: {type: integer, minimum: 0, default: 10}
        tournament_size: {<<: *count, default: 7}
        crossover_rate: {<<: *rate, default: 0.6}
        function_rate: {<<: *rate, default: 0.9}
        full_rate: {<<: *rate, default: 0.5}
        min_initial_depth: {<<: *count, default: 2}
        initial_depth:
          <<: *by_method
          properties: {gpmvrfc: {<<: *count, default: 10}, gprfc: {<<: *count, default: 15}}
          default: {}
        max_depth: {<<: *count, default: 15}
        max_crossover_size:
          <<: *by_method
          type: [integer, object, "null"]
          properties: {gpmvrfc: {<<: *cap, default: 10}, gprfc: {<<: *cap, default: 15}}
          default: {}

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
        target: {type: string, description: a column's name (quote one that looks like a number)}
        title: {type: string}
        exclude: *names
        skip: *names
  <<: *settings
  attempts: {<<: *count, maximum: 10, default: 3}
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
