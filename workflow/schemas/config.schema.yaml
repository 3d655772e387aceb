$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's config. docs/configuration.md explains each key.
type: object
additionalProperties: false
required: [version, seed, sources, methods, datasets, experiments, benchmark]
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
  # fusion.schema.yaml checks each entry.
  fusions:
    type: object
    propertyNames: { $ref: "#/$defs/target_name" }
  benchmark:
    type: object
    additionalProperties: false
    required: [samples]
    properties:
      samples: { type: array, minItems: 1, items: { type: integer, minimum: 50 } }

$defs:
  count: { type: integer, minimum: 1 }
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
      reader: { enum: [digits, att, umist, coil20] }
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
            descriptor: { enum: [pixels, profiles, hog, lbp] }
      views:
        type: object
        propertyNames: { $ref: "#/$defs/name" }
        additionalProperties:
          type: object
          additionalProperties: false
          required: [features]
          properties:
            features: { type: string }
            metric: { type: string }

  # An entry of `features` is checked against the descriptor that it names.
  descriptors:
    properties:
      pixels: &resizable
        additionalProperties: false
        properties: { descriptor: {}, size: { $ref: "#/$defs/count" } }
      profiles: *resizable
      hog:
        additionalProperties: false
        properties: { descriptor: {}, size: { type: integer, minimum: 16 } }
      lbp:
        additionalProperties: false
        properties:
          descriptor: {}
          rows: { $ref: "#/$defs/count" }
          columns: { $ref: "#/$defs/count" }
          radius: { $ref: "#/$defs/count" }
          sqrt: { type: boolean }

  # The `settings` of a group of runs are checked against each method that it names.
  methods:
    type: object
    additionalProperties: false
    properties:
      single: &heat_kernel
        type: object
        additionalProperties: false
        properties:
          n_neighbors: { $ref: "#/$defs/count" }
          mu: { $ref: "#/$defs/positive" }
      sum: *heat_kernel
      crdp:
        type: object
        additionalProperties: false
        properties:
          n_neighbors: { $ref: "#/$defs/count" }
          mu: { $ref: "#/$defs/positive" }
          eta: { type: number, minimum: 0 }
          n_iter: { type: integer, minimum: 0 }
      adaam:
        type: object
        additionalProperties: false
        properties:
          n_neighbors: { $ref: "#/$defs/count" }
      knn:
        type: object
        additionalProperties: false
        properties:
          n_neighbors: { $ref: "#/$defs/count" }

  runs:
    type: array
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [methods, views]
      # Other settings make another run, which must not pass for the standard one.
      dependentRequired: { settings: [variant] }
      properties:
        methods: { type: array, minItems: 1, items: { enum: [single, sum, crdp, adaam, knn] } }
        views: { type: array, minItems: 1, items: { type: string } }
        variant:
          $ref: "#/$defs/name"
          description: The workflow uses that name itself.
          not: { enum: [standard, subset] }
        settings: { type: object }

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
          additionalProperties: false
          required: [kind, runs]
          properties:
            kind: { enum: [gallery, precision_recall, scope, convergence] }
            runs: { $ref: "#/$defs/runs" }
