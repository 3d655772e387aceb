# docs/workflow.md explains every key. A misspelt key is an error.
version: 1

# Fixes the order of the samples, and every random choice.
seed: 0

# A folder to take source files from in place of the network: --config mirror=DIR.
mirror: null

# Settings for all experiments. n_neighbors is the papers' K.
methods:
  single: { n_neighbors: 20, mu: 0.36 } # used only when a single view is clustered
  sum: { n_neighbors: 20, mu: 0.36 }
  dm: { n_neighbors: 20, mu: 0.36, n_iter: 10 }
  cot: { n_neighbors: 20, mu: 0.36, n_iter: 4, n_exchanged: 3, n_candidates: 300 }
  bco: { n_neighbors: 20, mu: 0.36, noise_variance: 0.1 }
  snf: { n_neighbors: 20, mu: 0.5, n_iter: 20, rule: half-diagonal }
  crdp: { n_neighbors: 20, mu: 0.36, eta: 1.0, n_iter: 20 }
  adaam: { sparsity: 5, affinity_weight: 0.9 }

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
      lbp: { descriptor: lbp, rows: 4, columns: 1, radius: 6, smoothing: 1, sqrt: true }
      dinov2: { descriptor: dinov2 }
    views:
      l2: { features: lbp, metric: l2 }
      l1: { features: lbp, metric: l1 }
      l0.5: { features: lbp, metric: l0.5 }
      cosine: { features: lbp, metric: cosine }
      dinov2: { features: dinov2, metric: cosine }

  mpeg7:
    reader: mpeg7
    features:
      sc: { descriptor: shape_context }
      idsc: { descriptor: inner_distance_shape_context }
      ssc: { descriptor: solid_shape_context }
      points: { descriptor: contour_points }
      dinov2: { descriptor: dinov2 }
    views:
      sc: { features: sc, metric: contour, blocks: 4 }
      idsc: { features: idsc, metric: contour, blocks: 4 }
      ssc: { features: ssc, metric: contour, blocks: 4 }
      ddgm: { features: points, metric: generative, blocks: 8 }
      dinov2: { features: dinov2, metric: cosine }

  caltech101:
    reader: caltech101
    features:
      llc: { descriptor: sift_llc, n_words: 2048 }
      spm: { descriptor: sift_spm, n_words: 2048 }
      dinov2: { descriptor: dinov2 }
      # As `metricfuse fuse` describes a folder.
      hog: { descriptor: hog, size: 64 }
      lbp: { descriptor: lbp, sqrt: true }
      gist: { descriptor: gist }
    views:
      llc: { features: llc, metric: chi2, blocks: 2 }
      spm: { features: spm, metric: chi2, blocks: 2 }
      dinov2: { features: dinov2, metric: cosine }
      hog: { features: hog }
      lbp: { features: lbp }
      gist: { features: gist }

  ukbench:
    reader: ukbench
    features:
      gist: { descriptor: gist }
      sift: { descriptor: sift_bag }
      dinov2: { descriptor: dinov2 }
      hog: { descriptor: hog, size: 64 }
      lbp: { descriptor: lbp, sqrt: true }
    views:
      gist: { features: gist, metric: chi2 }
      sift: { features: sift, metric: chi2 }
      dinov2: { features: dinov2, metric: cosine }
      hog: { features: hog }
      lbp: { features: lbp }
      gist_l2: { features: gist }

  ukbench_lists:
    reader: ukbench_lists
    views:
      voc: { neighbors: ukbench_voc }
      hsv: { neighbors: ukbench_hsv }

  umist:
    reader: umist
    features: { pixels: { descriptor: pixels } }
    views: { pixels: { features: pixels } }

  coil20:
    reader: coil20
    features: { pixels: { descriptor: pixels } }
    views: { pixels: { features: pixels } }

  usps:
    reader: usps
    features: { pixels: { descriptor: pixels } }
    views: { pixels: { features: pixels } }

  mnist:
    reader: mnist
    features: { pixels: { descriptor: pixels } }
    views: { pixels: { features: pixels } }

  mnist_all:
    reader: mnist_all
    features:
      pixels: { descriptor: pixels }
      hog: { descriptor: hog }
    views:
      pixels: { features: pixels, metric: euclidean }
      hog: { features: hog, metric: cosine }

  yaleb:
    reader: yaleb
    features: { pixels: { descriptor: pixels } }
    views: { pixels: { features: pixels } }

  msrc:
    reader: msrc
    views:
      v1: { table: 1 }
      v2: { table: 2 }
      v3: { table: 3 }
      v4: { table: 4 }
      v5: { table: 5 }

  3sources:
    reader: 3sources
    views:
      v1: { table: 1 }
      v2: { table: 2 }
      v3: { table: 3 }

  bbcsport:
    reader: bbcsport
    views:
      v1: { table: 1 }
      v2: { table: 2 }

  leaves:
    reader: leaves
    views:
      v1: { table: 1 }
      v2: { table: 2 }
      v3: { table: 3 }

  handwritten:
    reader: handwritten
    views:
      fac: { table: 1 }
      fou: { table: 2 }
      kar: { table: 3 }
      mor: { table: 4 }
      pix: { table: 5 }
      zer: { table: 6 }

  breast-tcga:
    reader: breast-tcga
    views:
      mrna: { table: 1 }
      mirna: { table: 2 }
      protein: { table: 3 }

  # A recipe is the preparation that is usual for the assay. Only runs with `recipes` follow it.
  nutrimouse:
    reader: nutrimouse
    views:
      gene: { table: 1, recipe: logged }
      lipid: { table: 2, recipe: composition }

  nci60:
    reader: nci60
    views:
      agilent: { table: 1, recipe: logged }
      hgu133: { table: 2, recipe: logged }
      hgu133p2: { table: 3, recipe: logged }
      hgu95: { table: 4, recipe: logged }

  snf-gbm:
    reader: snf-gbm
    views:
      mrna: { table: 1, recipe: coordinates }
      methy: { table: 2, recipe: coordinates }
      mirna: { table: 3, recipe: coordinates }

  snf-breast:
    reader: snf-breast
    views:
      mrna: { table: 1, recipe: coordinates }
      methy: { table: 2, recipe: coordinates }
      mirna: { table: 3, recipe: coordinates }

  tcga-gbm:
    reader: tcga-gbm
    views:
      mrna: { table: 1, recipe: logged }
      mirna: { table: 2, recipe: logged }
      cnv: { table: 3, recipe: logged }

  tcga-cesc:
    reader: tcga-cesc
    views:
      mrna: { table: 1, recipe: unlogged }
      methy: { table: 2, recipe: logged }
      mirna: { table: 3, recipe: unlogged }
      protein: { table: 4, recipe: logged }

  tcga-brca348:
    reader: tcga-brca348
    views:
      mrna: { table: 1, recipe: logged }
      methy: { table: 2, recipe: logged }
      mirna: { table: 3, recipe: logged }
      protein: { table: 4, recipe: logged }

  microbiome-infants:
    reader: microbiome-infants
    views:
      genera: { table: 1, recipe: composition }
      metabolites: { table: 2, recipe: unlogged }

  snare-cellmix:
    reader: snare-cellmix
    views:
      rna: { table: 1, recipe: coordinates }
      atac: { table: 2, recipe: composition }

  cite-pbmc:
    reader: cite-pbmc
    views:
      rna: { table: 1, recipe: cell_counts }
      adt: { table: 2, recipe: antibody_counts }

  scicar-a549:
    reader: scicar-a549
    subset: { samples: 2000 }
    views:
      rna: { table: 1, recipe: logged }
      atac: { table: 2, recipe: peaks }

  snare-cortex:
    reader: snare-cortex
    subset: { samples: 2000 }
    views:
      rna: { table: 1, recipe: cell_counts }
      atac: { table: 2, recipe: peaks }

  pairedtag-h3k4me3:
    reader: pairedtag-h3k4me3
    subset: { samples: 2000 }
    views:
      rna: { table: 1, recipe: logged }
      histone: { table: 2, recipe: peaks }

  stackoverflow:
    reader: stackoverflow
    views: &text_views
      minilm: { table: 1 }
      words: { table: 2 }
      characters: { table: 3 }

  bbc:
    reader: bbc
    views: *text_views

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
      - { methods: [sum, crdp, auto], views: [pixels+hog+profiles] }
      - { methods: [knn, adaam], views: [pixels] }
    figures:
      - kind: precision_recall
        runs: &digits_before_and_after
          - { methods: [single], views: [pixels, hog, profiles] }
          - { methods: [crdp, auto], views: [pixels+hog+profiles] }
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
      - methods: [sum, dm, cot, bco, crdp, auto]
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
      - methods: [sum]
        views: [l2+l1+l0.5+cosine]
        variant: distances
        settings: { of: distances }
    figures:
      - kind: precision_recall
        runs: &att_before_and_after
          - { methods: [single], views: [l2, l1] }
          - { methods: [sum, crdp, auto], views: [l2+l1+l0.5+cosine] }
      - kind: convergence
        runs: [{ methods: [crdp], views: [l2+l1, l2+l1+l0.5+cosine] }]
      - kind: gallery
        runs: *att_before_and_after

  mpeg7:
    title: MPEG-7 silhouettes
    description: >-
      Table 1 and Figures 1 and 2 of Wang et al. (2012). ddgm is our approximation of the paper's
      generative matcher. Fusion uses the paper's settings.
    dataset: mpeg7
    measures: [direct, bullseye]
    runs:
      - { methods: [single], views: [sc, idsc, ddgm] }
      - methods: [sum, dm, cot, bco, crdp, auto]
        views: [sc+idsc, sc+ddgm, ddgm+idsc, sc+idsc+ddgm]
      - { methods: [single], views: [idsc], misalign: idsc }
      - { methods: [sum, dm, cot, bco, crdp], views: [sc+idsc], misalign: idsc }
    figures:
      - kind: gallery
        title: "Figure 1: queries before and after"
        runs:
          - { methods: [single], views: [sc, idsc] }
          - { methods: [crdp, auto], views: [sc+idsc] }
      - kind: scope
        title: "Figure 2a: accuracy against scope"
        runs: [{ methods: [sum, cot, crdp, auto], views: [sc+idsc] }]
      - kind: sweep
        title: "Figure 2b: accuracy against iterations"
        setting: n_iter
        values: [1, 2, 5, 10, 20, 50, 100]
        runs: [{ methods: [cot, crdp], views: [sc+idsc] }]
      - kind: convergence
        runs: [{ methods: [crdp], views: [sc+idsc, sc+idsc+ddgm] }]

  mpeg7_solid:
    title: MPEG-7 silhouettes, with the solid shape context
    description: >-
      A view of each shape's inside beside two of its contour. It was picked after seeing which
      classes those two fail on, so this is no independent test.
    dataset: mpeg7
    measures: [direct, bullseye]
    runs:
      - { methods: [single], views: [ssc] }
      - { methods: [cot, crdp, auto], views: [sc+idsc, sc+idsc+ssc] }

  caltech101:
    title: Caltech-101, twelve classes
    description: >-
      Table 3 and Figures 3 to 5 of Wang et al. (2012). The paper does not name its classes; these
      twelve fit the counts that it gives. Fusion uses the paper's settings.
    dataset: caltech101
    measures: [direct]
    runs:
      - { methods: [single], views: [llc, spm] }
      - { methods: [sum, dm, cot, bco, crdp, auto], views: [llc+spm] }
    figures:
      - { kind: samples, title: "Figure 3: samples of each class" }
      - kind: precision_recall
        title: "Figure 4a: precision against recall"
        runs:
          - { methods: [single], views: [llc, spm] }
          - { methods: [dm, crdp, auto], views: [llc+spm] }
      - kind: sweep
        title: "Figure 4b: accuracy against iterations"
        setting: n_iter
        values: [1, 2, 5, 10, 20, 50, 100]
        runs:
          - { methods: [single], views: [llc, spm] }
          - { methods: [dm, crdp], views: [llc+spm] }
      - kind: sweep
        title: "Figure 5a: sensitivity to mu"
        setting: mu
        values: [0.1, 0.2, 0.36, 0.5, 1, 2, 4]
        runs: &caltech_crdp [{ methods: [crdp], views: [llc+spm] }]
      - kind: sweep
        title: "Figure 5b: sensitivity to K"
        setting: n_neighbors
        values: [5, 10, 15, 20, 30, 40, 60]
        runs: *caltech_crdp
      - kind: sweep
        title: "Figure 5c: sensitivity to eta"
        setting: eta
        values: [0.1, 0.2, 0.5, 1, 2, 5, 10]
        runs: *caltech_crdp
      - { kind: convergence, runs: *caltech_crdp }

  ukbench:
    title: UKBench photographs
    description: >-
      Table 4 and Figure 6 of Wang et al. (2012), where the set is called N-S. Each object has four
      photographs. Fusion uses the paper's settings.
    dataset: ukbench
    measures: [ns]
    runs:
      - { methods: [single], views: [gist, sift] }
      - { methods: [sum, dm, cot, bco, crdp, auto], views: [gist+sift] }
    figures:
      - kind: gallery
        title: "Figure 6: queries before and after"
        runs:
          - { methods: [single], views: [gist, sift] }
          - { methods: [crdp, auto], views: [gist+sift] }

  ukbench_lists:
    title: UKBench ranked lists
    description: >-
      Published rankings of all 10,200 images, by a SIFT vocabulary tree (voc) and by colour (hsv).
      They are not the views of the CrDP paper. The variant k4 sets K to the known group size and
      takes 3 steps, so it uses knowledge of the labels; the other runs use the paper's settings.
    dataset: ukbench_lists
    measures: [ns]
    runs:
      - { methods: [single], views: [voc, hsv] }
      - { methods: [sum, crdp, auto], views: [voc+hsv] }
      - { methods: [crdp], views: [voc+hsv], variant: k4, settings: { n_neighbors: 4, n_iter: 3 } }

  umist:
    title: UMIST faces
    dataset: umist
    <<: &slides
      description: >-
        The accuracy table of Li et al. (2016), with more baselines. The slides leave parts of AdaAM
        open; our reading was chosen on their five data sets, this one among them. The variant
        held_back fits on 80% of the samples and scores the other 20%.
      measures: [acc_avg, acc_max, nmi, ari]
      rounds: 100
      runs:
        - methods: [adaam, knn, consknn, dn, clustrf_bi, pcan_kmeans, pcan]
          views: [pixels]
        - { methods: [clustrf_strct, can, kmeans, spectral], views: [pixels] }
        - { methods: [adaam], views: [pixels], variant: literal, settings: { reading: literal } }
        - methods: [adaam]
          views: [pixels]
          variant: auto
          settings: { sparsity: auto, affinity_weight: auto }
        - { methods: [adaam_fused, knn_fused], views: [pixels] }
        - methods: [adaam, knn, adaam_fused, knn_fused]
          views: [pixels]
          variant: held_back
          held_back: 0.2
    figures:
      - &neighborhood_size
        kind: sweep
        title: Accuracy against neighbourhood size
        setting: n_neighbors
        values: [3, 5, 7, 10, 15, 20]
        rounds: 10
        runs: [{ methods: [adaam, knn, consknn, dn, clustrf_bi, pcan_kmeans], views: [pixels] }]

  coil20:
    <<: *slides
    title: COIL-20 objects
    dataset: coil20
    figures:
      - *neighborhood_size
      - { kind: gallery, runs: [{ methods: [single, adaam], views: [pixels] }] }

  usps:
    <<: *slides
    title: USPS digits
    dataset: usps
    figures: [*neighborhood_size]

  mnist:
    <<: *slides
    title: MNIST digits
    dataset: mnist
    figures:
      - kind: time
        values: [500, 1000, 2000, 5000, 10000]
        runs: [{ methods: [adaam, knn, consknn, dn, clustrf_bi, pcan], views: [pixels] }]

  yaleb:
    <<: *slides
    title: Extended Yale B faces
    dataset: yaleb
    figures: [*neighborhood_size]

  msrc:
    <<: &multiview
      description: >-
        Every method but snfpy's defaults starts from the views as `metricfuse fuse` prepares them,
        is clustered alike, and is told the number of classes. The variant shuffled adds a copy of each view with its
        rows shuffled, and missing takes 30% of the samples out of each view. Auto was developed
        on this data set.
      measures: [map, nmi]
      clustering: fuse
    title: MSRC images
    dataset: msrc
    runs:
      - { methods: [single], views: [v1, v2, v3, v4, v5] }
      - methods: &rivals [concat, sum, snf, crdp, auto]
        views: &all_msrc [v1+v2+v3+v4+v5]
      - { methods: [snfpy], views: *all_msrc }
      - { methods: *rivals, views: *all_msrc, variant: shuffled, shuffled: true }
      - { methods: *rivals, views: *all_msrc, variant: missing, missing: 0.3 }
    figures:
      - kind: weights
        runs: [{ methods: [auto], views: *all_msrc, variant: shuffled, shuffled: true }]

  3sources:
    <<: *multiview
    title: News stories from three sources
    dataset: 3sources
    runs:
      - { methods: [single], views: [v1, v2, v3] }
      - { methods: *rivals, views: &all_3sources [v1+v2+v3] }
      - { methods: [snfpy], views: *all_3sources }
      - { methods: *rivals, views: *all_3sources, variant: shuffled, shuffled: true }
      - { methods: *rivals, views: *all_3sources, variant: missing, missing: 0.3 }
    figures:
      - kind: weights
        runs: [{ methods: [auto], views: *all_3sources, variant: shuffled, shuffled: true }]

  bbcsport:
    <<: *multiview
    title: BBC Sport articles
    dataset: bbcsport
    runs:
      - { methods: [single], views: [v1, v2] }
      - { methods: *rivals, views: &all_bbcsport [v1+v2] }
      - { methods: [snfpy], views: *all_bbcsport }
      - { methods: *rivals, views: *all_bbcsport, variant: shuffled, shuffled: true }
      - { methods: *rivals, views: *all_bbcsport, variant: missing, missing: 0.3 }
    figures:
      - kind: weights
        runs: [{ methods: [auto], views: *all_bbcsport, variant: shuffled, shuffled: true }]

  leaves:
    <<: *multiview
    title: Leaves of 100 species
    dataset: leaves
    runs:
      - { methods: [single], views: [v1, v2, v3] }
      - { methods: *rivals, views: &all_leaves [v1+v2+v3] }
      - { methods: [snfpy], views: *all_leaves }
      - { methods: *rivals, views: *all_leaves, variant: shuffled, shuffled: true }
      - { methods: *rivals, views: *all_leaves, variant: missing, missing: 0.3 }
    figures:
      - kind: weights
        runs: [{ methods: [auto], views: *all_leaves, variant: shuffled, shuffled: true }]

  handwritten:
    <<: *multiview
    title: Handwritten digits, six views
    dataset: handwritten
    runs:
      - { methods: [single], views: [fac, fou, kar, mor, pix, zer] }
      - { methods: *rivals, views: &all_handwritten [fac+fou+kar+mor+pix+zer] }
      - { methods: [snfpy], views: *all_handwritten }
      - { methods: *rivals, views: *all_handwritten, variant: shuffled, shuffled: true }
      - { methods: *rivals, views: *all_handwritten, variant: missing, missing: 0.3 }
    figures:
      - kind: weights
        runs: [{ methods: [auto], views: *all_handwritten, variant: shuffled, shuffled: true }]

  breast-tcga:
    <<: *multiview
    title: Breast tumours
    dataset: breast-tcga
    runs:
      - { methods: [single], views: [mrna, mirna, protein] }
      - { methods: *rivals, views: &all_breast_tcga [mrna+mirna+protein] }
      - { methods: [snfpy], views: *all_breast_tcga }
      - { methods: *rivals, views: *all_breast_tcga, variant: shuffled, shuffled: true }
      - { methods: *rivals, views: *all_breast_tcga, variant: missing, missing: 0.3 }
    figures:
      - kind: weights
        runs: [{ methods: [auto], views: *all_breast_tcga, variant: shuffled, shuffled: true }]

  nutrimouse:
    <<: &study
      description: >-
        Auto starts from the raw files, with no settings. The variant usual starts from the recipe
        that is usual for each assay. The others switch on auto's denoising, or switch off its weights
        for each sample or all its weights. All methods are clustered alike. Auto was developed on this
        study.
      measures: [precision, nmi, ari, nmi_unaided, ari_unaided]
      clustering: fuse
    title: Mice on five diets
    dataset: nutrimouse
    runs: &of_two_views
      - &usual_views { methods: [single], views: each, variant: usual, recipes: components }
      - &peers { methods: [concat, snf, wnn], views: all, variant: usual, recipes: components }
      - &factors { methods: [mofa], views: all, variant: usual, recipes: features }
      - &our_views { methods: [single], views: each }
      - &auto { methods: [auto], views: all }
      - &usual_auto { methods: [auto], views: all, variant: usual, recipes: components }
      - &denoised { methods: [auto], views: all, variant: denoised, settings: { denoise: true } }
      - &alike { methods: [auto], views: all, variant: one_weight, settings: { per_sample: false } }
      - { methods: [auto], views: all, variant: equal_weights, settings: { weights: [1, 1] } }

  nci60:
    <<: *study
    title: Cancer cell lines on four array platforms
    dataset: nci60
    runs: &of_four_views
      - *usual_views
      - *peers
      - *factors
      - *our_views
      - *auto
      - *usual_auto
      - *denoised
      - *alike
      - { methods: [auto], views: all, variant: equal_weights, settings: { weights: [1, 1, 1, 1] } }

  snf-gbm:
    <<: *study
    title: Glioblastomas of the SNF paper
    dataset: snf-gbm
    measures: &with_survival [precision, nmi, ari, nmi_unaided, ari_unaided, log_rank]
    runs: &of_three_views
      - *usual_views
      - *peers
      - *factors
      - *our_views
      - *auto
      - *usual_auto
      - *denoised
      - *alike
      - { methods: [auto], views: all, variant: equal_weights, settings: { weights: [1, 1, 1] } }

  snf-breast:
    <<: *study
    title: Breast tumours of the SNF paper
    dataset: snf-breast
    measures: *with_survival
    runs: *of_three_views

  tcga-gbm:
    <<: *study
    title: Glioblastomas
    dataset: tcga-gbm
    measures: *with_survival
    runs: *of_three_views

  tcga-cesc:
    <<: *study
    title: Cervical tumours
    dataset: tcga-cesc
    measures: *with_survival
    runs: *of_four_views

  tcga-brca348:
    <<: *study
    title: Breast tumours in four layers
    dataset: tcga-brca348
    measures: *with_survival
    runs: *of_four_views

  microbiome-infants:
    <<: *study
    title: Gut microbes and metabolites of infants
    dataset: microbiome-infants
    runs: *of_two_views

  snare-cellmix:
    <<: *study
    title: Four cell lines by SNARE-seq
    dataset: snare-cellmix
    runs: *of_two_views

  cite-pbmc:
    <<: *study
    title: Blood cells by CITE-seq
    dataset: cite-pbmc
    runs: *of_two_views

  scicar-a549:
    <<: *study
    title: Treated A549 cells by sci-CAR
    dataset: scicar-a549
    runs: *of_two_views

  snare-cortex:
    <<: *study
    title: Mouse cortex by SNARE-seq
    dataset: snare-cortex
    runs: *of_two_views

  pairedtag-h3k4me3:
    <<: *study
    title: Mouse brain by Paired-Tag
    dataset: pairedtag-h3k4me3
    runs: *of_two_views

  att_modern:
    title: AT&T faces, with DINOv2
    description: &pretrained >-
      A pretrained view, alone and beside those of the CrDP paper. Auto on one view only re-ranks
      it. The model was trained on other images, which may overlap these.
    dataset: att
    measures: [direct, map]
    runs:
      - { methods: [single, auto], views: [dinov2] }
      - { methods: [crdp, auto], views: [l2+l1+l0.5+cosine, dinov2+l2+l1+l0.5+cosine] }

  mpeg7_modern:
    title: MPEG-7 silhouettes, with DINOv2
    description: *pretrained
    dataset: mpeg7
    measures: [direct, map]
    runs:
      - { methods: [single, auto], views: [dinov2] }
      - { methods: [crdp, auto], views: [sc+idsc+ddgm, dinov2+sc+idsc+ddgm] }

  caltech101_modern:
    title: Caltech-101, twelve classes, with DINOv2
    description: *pretrained
    dataset: caltech101
    measures: [direct, map]
    runs:
      - { methods: [single, auto], views: [dinov2] }
      - { methods: [crdp, auto], views: [llc+spm, dinov2+llc+spm] }
      - { methods: [auto], views: [hog+lbp+gist, dinov2+hog+lbp+gist] }

  ukbench_modern:
    title: UKBench photographs, with DINOv2
    description: *pretrained
    dataset: ukbench
    measures: [ns, map]
    runs:
      - { methods: [single, auto], views: [dinov2] }
      - { methods: [crdp, auto], views: [gist+sift, dinov2+gist+sift] }
      - { methods: [auto], views: [hog+lbp+gist_l2, dinov2+hog+lbp+gist_l2] }

  stackoverflow:
    <<: &texts
      description: >-
        The default views of texts. Auto on one view only re-ranks it. The model was trained on
        other texts, which may overlap these.
      measures: [map, nmi]
      clustering: fuse
      runs:
        - { methods: [single, auto], views: [minilm] }
        - { methods: [auto], views: [words+characters, minilm+words+characters] }
    title: Stack Overflow titles
    dataset: stackoverflow

  bbc:
    <<: *texts
    title: BBC news articles
    dataset: bbc

# Each entry is a target too: its experiments, and one summary of them.
groups:
  crdp_paper:
    title: Unsupervised metric fusion by cross diffusion
    description: The tables and figures of Wang, Jiang, Wang, Zhou and Tu (CVPR 2012), rebuilt.
    experiments: [mpeg7, att, caltech101, ukbench, ukbench_lists]
  adaam_paper:
    title: Adaptive affinity matrix for unsupervised metric learning
    description: >-
      The table and figures of the slides by Li, Chen, Zhao and Lu (2016), rebuilt. Our reading of
      AdaAM was chosen on these five sets, so its scores here are not an independent test.
    experiments: [umist, coil20, usps, mnist, yaleb]
  multiview:
    title: Fusion on six multi-view data sets
    description: >-
      Each method with its default settings. Auto was developed on these sets, so its scores here
      are not an independent test. breast-tcga is included only if a mirror holds it.
    experiments: [msrc, 3sources, bbcsport, leaves, handwritten, breast-tcga]
  modern:
    title: Pretrained views of images and texts
    description: >-
      The four data sets of Wang et al. (2012) with DINOv2 beside the paper's views, and two sets
      of texts, if a mirror holds them. The models were trained on other data, which may overlap
      these sets, and auto was developed on them.
    experiments: [mpeg7_modern, att_modern, caltech101_modern, ukbench_modern, stackoverflow, bbc]
  studies:
    title: Thirteen omics, microbiome and single-cell studies
    description: >-
      Auto on the raw files, against its peers after each assay's usual preparation (the variant
      usual), with its denoising, and without its weights for each sample (one_weight) or any weights.
      The best single view is picked by the labels, for each measure.
      Auto was developed on these studies, so its scores here are not an independent test.
    experiments:
      - nutrimouse
      - nci60
      - snf-gbm
      - snf-breast
      - tcga-gbm
      - tcga-cesc
      - tcga-brca348
      - microbiome-infants
      - snare-cellmix
      - cite-pbmc
      - scicar-a549
      - snare-cortex
      - pairedtag-h3k4me3

# Fusions of your own files. `metricfuse init` writes a commented entry.
fusions:
  mnist_70k:
    views:
      - { file: results/datasets/mnist_all/features/pixels.npz, metric: euclidean, scaling: none }
      - { file: results/datasets/mnist_all/features/hog.npz, metric: cosine, scaling: none }
    labels: results/datasets/mnist_all/labels.tsv
    clusters: 10

# A fusion's search for neighbours is cut into jobs of about so many seconds on one core.
search_block_seconds: 120

benchmark:
  samples: [1000, 2000, 5000]
  exact_samples: [10000, 20000]
  mnist_samples: [10000, 70000]
  synthetic_samples: [1000, 2000, 3000, 6000, 12000, 13000, 25000, 50000, 100000, 1000000, 4000000]
