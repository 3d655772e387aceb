$schema: https://json-schema.org/draft/2020-12/schema
description: One entry under `fusions` in the config. docs/fuse.md explains each key.
type: object
additionalProperties: false
required: [views]
properties:
  views: { type: array, minItems: 1, items: { $ref: "#/$defs/view" } }
  labels: { type: [string, "null"], minLength: 1 }
  # The library adds the names of its methods.
  method: { type: string }
  n_neighbors:
    if: { const: auto }
    else: { type: integer, minimum: 2 }
  snf_rule: { enum: [half-diagonal, identity] }
  engine: { enum: [auto, exact, sparse] }
  clusters:
    if: { const: auto }
    else: { type: integer, minimum: 1 }
  top: { type: integer, minimum: 1 }
  impute: { type: boolean }
  descriptors:
    if: { const: auto }
    else: { type: array, minItems: 1, items: { type: string } }
  seed: { type: integer, minimum: 0, maximum: 4294967295 }

$defs:
  view:
    type: [string, object]
    minLength: 1
    additionalProperties: false
    required: [file]
    properties:
      file: { type: string, minLength: 1 }
      kind: { enum: [auto, features, distance, similarity, neighbors] }
      metric:
        if: { type: array }
        then: { minItems: 1, items: { $ref: "#/$defs/metric" } }
        else: { $ref: "#/$defs/metric" }
      scaling:
        if: { type: array }
        then: { minItems: 1, items: { $ref: "#/$defs/scaling" } }
        else: { $ref: "#/$defs/scaling" }
      samples_in: { enum: [auto, rows, columns] }
  metric:
    description: Use auto, euclidean, manhattan, cosine, chi2, or l and a number, such as l0.5.
    type: string
    pattern: '^(auto|euclidean|manhattan|cityblock|cosine|chi2|l\d+(\.\d+)?)\Z'
  scaling: { enum: [auto, none, zscore, tfidf, log] }
