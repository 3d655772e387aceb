$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's config. docs/workflow.md explains each key.
type: object
additionalProperties: false
required:
  [version, seed, sources, methods, datasets, experiments, groups, fusions, search_block_seconds, benchmark]
properties:
  version:
    description: This metricfuse reads configs of version 1.
    const: 1
  seed: { type: integer, minimum: 0, maximum: 4294967295 }
  mirror: { type: [string, "null"] }
  sources:
    type: object
    additionalProperties: { type: array, minItems: 1, items: { $ref: "#/$defs/source" } }
  methods: { $ref: "#/$defs/methods" }
  datasets:
    type: object
    propertyNames: { $ref: "#/$defs/name" }
    additionalProperties: { $ref: "#/$defs/dataset" }
  experiments:
    type: object
    propertyNames: { $ref: "#/$defs/target_name" }
    additionalProperties: { $ref: "#/$defs/experiment" }
  groups:
    type: object
    propertyNames: { $ref: "#/$defs/target_name" }
    additionalProperties:
      type: object
      additionalProperties: false
      required: [experiments]
      properties:
        title: { type: string }
        description: { type: string }
        experiments: { type: array, minItems: 1, uniqueItems: true, items: { type: string } }
  # fusion.schema.yaml checks each entry.
  fusions:
    type: object
    propertyNames: { $ref: "#/$defs/target_name" }
  search_block_seconds: { $ref: "#/$defs/positive" }
  benchmark:
    type: object
    additionalProperties: false
    required: [samples, exact_samples, mnist_samples, synthetic_samples]
    properties:
      samples: { $ref: "#/$defs/sample_counts", minItems: 1 }
      exact_samples: { $ref: "#/$defs/sample_counts" }
      mnist_samples: { $ref: "#/$defs/sample_counts" }
      synthetic_samples: { $ref: "#/$defs/sample_counts" }

$defs:
  count: { type: integer, minimum: 1 }
  sample_counts: { type: array, items: { type: integer, minimum: 100 } }
  blocks: { type: integer, minimum: 1, maximum: 1000 }
  positive: { type: number, exclusiveMinimum: 0 }
  name:
    description: A name starts with a letter or digit, and holds only those, '_', '.' and '-'.
    type: string
    pattern: '^[A-Za-z0-9][A-Za-z0-9_.-]*\Z'
  target_name:
    $ref: "#/$defs/name"
    description: The workflow uses that name itself.
    not: { enum: [benchmark, datasets, default, logs, sources] }

  source:
    type: object
    additionalProperties: false
    required: [file]
    properties:
      file:
        description: A file is a relative path whose parts start with a letter or digit.
        type: string
        pattern: '^[A-Za-z0-9][\w.-]*(/[A-Za-z0-9][\w.-]*)*\Z'
      url:
        description: A URL starts with http:// or https://.
        type: string
        pattern: "^https?://"
      checksum:
        description: A checksum is 'sha256:' or 'md5:' and its hexadecimal digits.
        type: string
        pattern: '^(sha256:[0-9a-f]{64}|md5:[0-9a-f]{32})\Z'

  dataset:
    type: object
    additionalProperties: false
    required: [reader, views]
    properties:
      reader:
        enum:
          - digits
          - att
          - mpeg7
          - caltech101
          - ukbench
          - ukbench_lists
          - umist
          - coil20
          - usps
          - mnist
          - mnist_all
          - yaleb
          - msrc
          - 3sources
          - bbcsport
          - leaves
          - handwritten
          - breast-tcga
      subset:
        type: object
        additionalProperties: false
        required: [classes, per_class]
        properties:
          classes: { type: integer, minimum: 2 }
          per_class: { type: integer, minimum: 2 }
      features:
        type: object
        propertyNames: { $ref: "#/$defs/name" }
        additionalProperties:
          type: object
          required: [descriptor]
          properties:
            descriptor:
              enum:
                - pixels
                - profiles
                - hog
                - lbp
                - gist
                - sift_spm
                - sift_llc
                - sift_bag
                - shape_context
                - inner_distance_shape_context
                - contour_points
            blocks: { $ref: "#/$defs/blocks" }
      views:
        type: object
        propertyNames: { $ref: "#/$defs/name" }
        additionalProperties:
          type: object
          additionalProperties: false
          properties:
            features: { type: string }
            metric: { type: string }
            blocks: { $ref: "#/$defs/blocks" }
            neighbors: { type: string }
            table: { $ref: "#/$defs/count" }

  # An entry of `features` is checked against the descriptor that it names.
  descriptors:
    properties:
      pixels: &resizable
        additionalProperties: false
        properties: { descriptor: {}, blocks: {}, size: { $ref: "#/$defs/count" } }
      profiles: *resizable
      hog:
        additionalProperties: false
        properties: { descriptor: {}, blocks: {}, size: { type: integer, minimum: 16 } }
      lbp:
        additionalProperties: false
        properties:
          descriptor: {}
          blocks: {}
          rows: { $ref: "#/$defs/count" }
          columns: { $ref: "#/$defs/count" }
          radius: { $ref: "#/$defs/count" }
          smoothing: { type: number, minimum: 0 }
          sqrt: { type: boolean }
      gist:
        additionalProperties: false
        properties: { descriptor: {}, blocks: {}, grid: { $ref: "#/$defs/count" } }
      sift_spm: &sift
        additionalProperties: false
        properties:
          descriptor: {}
          blocks: {}
          n_words: { $ref: "#/$defs/count" }
          max_side: { type: integer, minimum: 16 }
      sift_llc: *sift
      sift_bag: *sift
      shape_context: &contour
        additionalProperties: false
        properties: { descriptor: {}, blocks: {}, n_points: { type: integer, minimum: 16 } }
      inner_distance_shape_context: *contour
      contour_points: *contour

  # The `settings` of a group of runs are checked against each method that it names.
  methods:
    type: object
    additionalProperties: false
    properties:
      single:
        type: object
        additionalProperties: false
        properties: &heat_kernel_settings
          n_neighbors: { $ref: "#/$defs/count" }
          mu: { $ref: "#/$defs/positive" }
      sum:
        type: object
        additionalProperties: false
        properties:
          <<: *heat_kernel_settings
          of: { enum: [similarities, distances] }
      dm:
        type: object
        additionalProperties: false
        properties:
          <<: *heat_kernel_settings
          n_iter: { $ref: "#/$defs/count" }
      cot:
        type: object
        additionalProperties: false
        properties:
          <<: *heat_kernel_settings
          n_iter: { $ref: "#/$defs/count" }
          n_exchanged: { $ref: "#/$defs/count" }
          n_candidates: { $ref: "#/$defs/count" }
      bco:
        type: object
        additionalProperties: false
        properties:
          <<: *heat_kernel_settings
          noise_variance: { $ref: "#/$defs/positive" }
      crdp:
        type: object
        additionalProperties: false
        properties:
          <<: *heat_kernel_settings
          eta: { type: number, minimum: 0 }
          n_iter: { type: integer, minimum: 0 }
          engine: { enum: [auto, exact, sparse] }
      snf:
        type: object
        additionalProperties: false
        properties:
          <<: *heat_kernel_settings
          n_iter: { type: integer, minimum: 0 }
          rule: { enum: [half-diagonal, identity] }
      knn:
        type: object
        additionalProperties: false
        properties: &lpp_settings
          n_neighbors: { $ref: "#/$defs/count" }
          ridge: { type: number, minimum: 0 }
      knn_fused:
        type: object
        additionalProperties: false
        properties:
          <<: *lpp_settings
          metrics: &metrics { type: array, minItems: 1, items: { type: string } }
      adaam:
        type: object
        additionalProperties: false
        properties:
          <<: *lpp_settings
          sparsity: &sparsity
            type: [number, string]
            minimum: 1
            pattern: &auto '^auto\Z'
            description: &number_or_auto Give a number, or auto.
          affinity_weight: &affinity_weight
            type: [number, string]
            minimum: 0
            maximum: 1
            pattern: *auto
            description: *number_or_auto
          reading: { enum: [cosine, literal] }
      adaam_fused:
        type: object
        additionalProperties: false
        properties:
          <<: *lpp_settings
          sparsity: *sparsity
          affinity_weight: *affinity_weight
          metrics: *metrics
      consknn:
        type: object
        additionalProperties: false
        properties:
          n_neighbors: { $ref: "#/$defs/count" }
          min_votes: { $ref: "#/$defs/count" }
      clustrf_bi:
        type: object
        additionalProperties: false
        properties: &forest_settings
          n_neighbors: { $ref: "#/$defs/count" }
          n_trees: { $ref: "#/$defs/count" }
      clustrf_strct:
        type: object
        additionalProperties: false
        properties:
          <<: *forest_settings
          node_weights: { enum: [adaptive, uniform] }
      dn: &neighbors_only
        type: object
        additionalProperties: false
        properties:
          n_neighbors: { $ref: "#/$defs/count" }
      can: *neighbors_only
      pcan: *neighbors_only
      pcan_kmeans: *neighbors_only
      spectral: *neighbors_only
      kmeans: &no_settings { type: object, additionalProperties: false }
      concat: *no_settings
      snfpy: *no_settings
      auto:
        type: object
        additionalProperties: false
        properties:
          n_neighbors: { $ref: "#/$defs/count" }
          weights: { type: array, items: { type: number, minimum: 0 } }
          denoise: { type: boolean }
          engine: { enum: [auto, exact, sparse] }

  runs:
    type: array
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [methods, views]
      # Other settings make another run, which must not pass for the standard one.
      dependentRequired:
        { settings: [variant], held_back: [variant], shuffled: [variant], missing: [variant] }
      properties:
        methods:
          type: array
          minItems: 1
          items:
            enum:
              - single
              - sum
              - dm
              - cot
              - bco
              - crdp
              - snf
              - auto
              - concat
              - snfpy
              - adaam
              - knn
              - adaam_fused
              - knn_fused
              - consknn
              - dn
              - clustrf_bi
              - clustrf_strct
              - can
              - pcan
              - pcan_kmeans
              - kmeans
              - spectral
        views: { type: array, minItems: 1, items: { type: string } }
        variant:
          $ref: "#/$defs/name"
          description: The workflow uses that name itself.
          not: { enum: [standard, subset, misaligned_control] }
        settings: { type: object }
        held_back: { type: number, exclusiveMinimum: 0, maximum: 0.9 }
        misalign: { type: string }
        shuffled: { type: boolean }
        missing: { type: number, exclusiveMinimum: 0, maximum: 0.5 }

  experiment:
    type: object
    additionalProperties: false
    required: [dataset, measures, runs]
    properties:
      title: { type: string }
      description: { type: string }
      dataset: { type: string }
      measures:
        type: array
        minItems: 1
        uniqueItems: true
        items: { enum: [direct, bullseye, ns, map, acc_avg, acc_max, nmi, ari] }
      rounds: { $ref: "#/$defs/count" }
      runs: { $ref: "#/$defs/runs" }
      figures:
        type: array
        items:
          type: object
          required: [kind]
          properties:
            kind:
              enum: [gallery, precision_recall, scope, convergence, weights, sweep, time, samples]
            title: { type: string }
            runs: { $ref: "#/$defs/runs" }

  # An entry of `figures` is checked against its kind.
  figures:
    properties:
      gallery: &of_runs
        additionalProperties: false
        required: [runs]
        properties: &figure_keys { kind: {}, title: {}, runs: {} }
      precision_recall: *of_runs
      scope: *of_runs
      convergence: *of_runs
      weights: *of_runs
      sweep:
        additionalProperties: false
        required: [runs, setting, values]
        properties:
          <<: *figure_keys
          setting: { type: string }
          values: { type: array, minItems: 2, uniqueItems: true, items: { type: number } }
          rounds: { $ref: "#/$defs/count" }
      time:
        additionalProperties: false
        required: [runs, values]
        properties:
          <<: *figure_keys
          values: { type: array, minItems: 2, items: { $ref: "#/$defs/count" } }
      samples:
        additionalProperties: false
        properties: { kind: {}, title: {} }
