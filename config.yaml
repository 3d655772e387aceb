# docs/configuration.md explains every key. A misspelt key is an error.
version: 1

# Fixes the order of the samples, and every random choice.
seed: 0

# A folder to take source files from in place of the network: --config mirror=DIR.
mirror: null

# Settings for all experiments. n_neighbors is the papers' K.
methods:
  single: { n_neighbors: 20, mu: 0.36 } # used only when a single view is clustered
  sum: { n_neighbors: 20, mu: 0.36 }
  crdp: { n_neighbors: 20, mu: 0.36, eta: 1.0, n_iter: 20 }
  adaam: {}
  knn: {}

# A reader gives images, descriptors turn them into features, and a view is features with a metric.
datasets:
  digits:
    reader: digits
    features:
      pixels: { descriptor: pixels }
      hog: { descriptor: hog }
      profiles: { descriptor: profiles }
    views:
      pixels: { features: pixels, metric: euclidean }
      hog: { features: hog, metric: cosine }
      profiles: { features: profiles, metric: chi2 }

  att:
    reader: att
    features:
      # The paper gives no LBP settings. These were chosen to match its single-view scores.
      lbp: { descriptor: lbp, rows: 5, columns: 1, radius: 2, sqrt: true }
    views:
      l2: { features: lbp, metric: l2 }
      l1: { features: lbp, metric: l1 }
      l0.5: { features: lbp, metric: l0.5 }
      cosine: { features: lbp, metric: cosine }

  umist:
    reader: umist
    features: { pixels: { descriptor: pixels } }
    views: { pixels: { features: pixels } }

  coil20:
    reader: coil20
    features: { pixels: { descriptor: pixels } }
    views: { pixels: { features: pixels } }

# Each entry is a target. A group of runs applies each of its methods to each entry of its
# views, where a+b fuses the views a and b.
experiments:
  digits:
    title: Handwritten digits
    description: >-
      Three descriptors of the same 8 x 8 images, each alone and fused, beside two linear
      projections of the pixels.
    dataset: digits
    measures: [direct, map, acc_avg, nmi, ari]
    runs:
      - { methods: [single], views: [pixels, hog, profiles] }
      - { methods: [sum, crdp], views: [pixels+hog+profiles] }
      - { methods: [knn, adaam], views: [pixels] }
    figures:
      - kind: precision_recall
        runs: &digits_before_and_after
          - { methods: [single], views: [pixels, hog, profiles] }
          - { methods: [crdp], views: [pixels+hog+profiles] }
      - kind: convergence
        runs: [{ methods: [crdp], views: [pixels+hog+profiles] }]
      - kind: gallery
        runs: *digits_before_and_after

  att:
    title: AT&T faces
    description: >-
      Table 2 of Wang et al. (2012): four metrics on the same local binary patterns. The LBP
      settings were chosen to match the paper's single views; fusion uses the paper's settings.
    dataset: att
    measures: [direct]
    runs:
      - { methods: [single], views: [l2, l1, l0.5, cosine] }
      - methods: [sum, crdp]
        views:
          - l2+l1
          - l2+l0.5
          - l1+l0.5
          - l2+cosine
          - l1+cosine
          - l0.5+cosine
          - l2+l1+l0.5
          - l2+l1+cosine
          - l2+l0.5+cosine
          - l1+l0.5+cosine
          - l2+l1+l0.5+cosine
    figures:
      - kind: precision_recall
        runs: &att_before_and_after
          - { methods: [single], views: [l2, l1] }
          - { methods: [sum, crdp], views: [l2+l1+l0.5+cosine] }
      - kind: convergence
        runs: [{ methods: [crdp], views: [l2+l1, l2+l1+l0.5+cosine] }]
      - kind: gallery
        runs: *att_before_and_after

  umist:
    title: UMIST faces
    description: &slides >-
      The AdaAM and k-NN columns of the accuracy table of Li et al. (2016). The slides leave parts
      of AdaAM open; our reading was chosen on their five data sets, this one among them.
    dataset: umist
    measures: [acc_avg, acc_max, nmi, ari]
    rounds: 100
    runs:
      - { methods: [knn, adaam], views: [pixels] }

  coil20:
    title: COIL-20 objects
    description: *slides
    dataset: coil20
    measures: [acc_avg, acc_max, nmi, ari]
    rounds: 100
    runs:
      - { methods: [knn, adaam], views: [pixels] }
    figures:
      - kind: gallery
        runs: [{ methods: [single, adaam], views: [pixels] }]

# Fusions of your own files. `metricfuse init` writes a commented entry.
fusions: {}

benchmark:
  samples: [2000, 5000]
