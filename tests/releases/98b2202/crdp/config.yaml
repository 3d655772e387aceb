# Written by `metricfuse fuse`. A later run into this folder replaces it.
# To repeat the run in the workflow, go to the folder of this file and type: metricfuse run fusion
version: 1
fusions:
  fusion:
    views:
    - file: /study/genes.csv
      kind: features
      metric: euclidean
      scaling: zscore
    - file: /study/apart.csv
      kind: distance
    - file: /study/ranked.csv
    method: crdp
    n_neighbors: 8
    clusters: 3
    top: 3
    impute: false
    seed: 0
    engine: exact
    labels: /study/labels.csv
