flags:
  fuse: [--clusters, --descriptors, --engine, --help, --impute, --kind, --labels, --method, --metric,
    --neighbors, --out, --samples-in, --scaling, --seed, --snf-rule, --top, -h, -k]
  query: [--help, --out, --samples-in, --top, -h]
  init: [--help, -h]
  run: [--help, -h]
targets: [default, benchmark, digits, att, mpeg7, caltech101, ukbench, ukbench_lists, umist, coil20, usps,
  mnist, yaleb, msrc, 3sources, bbcsport, leaves, handwritten, breast-tcga, crdp_paper, adaam_paper, multiview,
  mnist_70k]
attributes:
  AdaAM: [affinity_weight_, cluster_centers_, components_, labels_, mean_, n_features_in_, n_neighbors_,
    sparsity_]
  CrossDiffusion: [affinity_, convergence_, engine_, sample_ids_]
  LocalityPreservingProjection: [components_, mean_, n_features_in_, n_neighbors_]
  MetricFusion: [affinity_, discordant_views_, engine_, labels_, n_clusters_, n_neighbors_, sample_ids_,
    stability_, view_agreement_, view_weights_]
  SimilarityNetworkFusion: [affinity_, convergence_, sample_ids_]
methods:
  single: [mu, n_neighbors]
  sum: [mu, n_neighbors, of]
  dm: [mu, n_iter, n_neighbors]
  cot: [mu, n_candidates, n_exchanged, n_iter, n_neighbors]
  bco: [mu, n_neighbors, noise_variance]
  crdp: [engine, eta, mu, n_iter, n_neighbors]
  snf: [mu, n_iter, n_neighbors, rule]
  knn: [n_neighbors, ridge]
  knn_fused: [metrics, n_neighbors, ridge]
  adaam: [affinity_weight, n_neighbors, reading, ridge, sparsity]
  adaam_fused: [affinity_weight, metrics, n_neighbors, ridge, sparsity]
  consknn: [min_votes, n_neighbors]
  clustrf_bi: [n_neighbors, n_trees]
  clustrf_strct: [n_neighbors, n_trees, node_weights]
  dn: [n_neighbors]
  can: [n_neighbors]
  pcan: [n_neighbors]
  pcan_kmeans: [n_neighbors]
  spectral: [n_neighbors]
  kmeans: []
  concat: []
  snfpy: []
  auto: [denoise, engine, n_neighbors, weights]
descriptors:
  pixels: [size]
  profiles: [size]
  hog: [size]
  lbp: [columns, radius, rows, smoothing, sqrt]
  gist: [grid]
  sift_spm: [max_side, n_words]
  sift_llc: [max_side, n_words]
  sift_bag: [max_side, n_words]
  shape_context: [n_points]
  inner_distance_shape_context: [n_points]
  contour_points: [n_points]
calls:
  metricfuse:AdaAM:
  - [n_clusters, POSITIONAL_OR_KEYWORD, '8']
  - [n_neighbors, KEYWORD_ONLY, None]
  - [sparsity, KEYWORD_ONLY, '5.0']
  - [affinity_weight, KEYWORD_ONLY, '0.9']
  - [ridge, KEYWORD_ONLY, 1e-06]
  - [reading, KEYWORD_ONLY, '''cosine''']
  - [random_state, KEYWORD_ONLY, None]
  metricfuse:AdaAM.fit:
  - [self, POSITIONAL_OR_KEYWORD]
  - [X, POSITIONAL_OR_KEYWORD]
  - [y, POSITIONAL_OR_KEYWORD, None]
  - [affinity, KEYWORD_ONLY, None]
  metricfuse:AdaAM.transform:
  - [self, POSITIONAL_OR_KEYWORD]
  - [X, POSITIONAL_OR_KEYWORD]
  metricfuse:AdaAM.fit_transform:
  - [self, POSITIONAL_OR_KEYWORD]
  - [X, POSITIONAL_OR_KEYWORD]
  - [y, POSITIONAL_OR_KEYWORD, None]
  - [fit_params, VAR_KEYWORD]
  metricfuse:AdaAM.fit_predict:
  - [self, POSITIONAL_OR_KEYWORD]
  - [X, POSITIONAL_OR_KEYWORD]
  - [y, POSITIONAL_OR_KEYWORD, None]
  - [kwargs, VAR_KEYWORD]
  metricfuse:CrossDiffusion:
  - [n_neighbors, POSITIONAL_OR_KEYWORD, '20']
  - [mu, POSITIONAL_OR_KEYWORD, '0.36']
  - [eta, POSITIONAL_OR_KEYWORD, '1.0']
  - [n_iter, POSITIONAL_OR_KEYWORD, '20']
  - [metric, POSITIONAL_OR_KEYWORD, '''euclidean''']
  - [engine, POSITIONAL_OR_KEYWORD, '''auto''']
  metricfuse:CrossDiffusion.fit:
  - [self, POSITIONAL_OR_KEYWORD]
  - [views, POSITIONAL_OR_KEYWORD]
  - [y, POSITIONAL_OR_KEYWORD, None]
  metricfuse:LocalityPreservingProjection:
  - [n_components, POSITIONAL_OR_KEYWORD, '2']
  - [n_neighbors, KEYWORD_ONLY, None]
  - [ridge, KEYWORD_ONLY, 1e-06]
  metricfuse:LocalityPreservingProjection.fit:
  - [self, POSITIONAL_OR_KEYWORD]
  - [X, POSITIONAL_OR_KEYWORD]
  - [y, POSITIONAL_OR_KEYWORD, None]
  - [affinity, KEYWORD_ONLY, None]
  metricfuse:LocalityPreservingProjection.transform:
  - [self, POSITIONAL_OR_KEYWORD]
  - [X, POSITIONAL_OR_KEYWORD]
  metricfuse:LocalityPreservingProjection.fit_transform:
  - [self, POSITIONAL_OR_KEYWORD]
  - [X, POSITIONAL_OR_KEYWORD]
  - [y, POSITIONAL_OR_KEYWORD, None]
  - [fit_params, VAR_KEYWORD]
  metricfuse:MetricFusion:
  - [n_clusters, POSITIONAL_OR_KEYWORD, None]
  - [metric, POSITIONAL_OR_KEYWORD, '''euclidean''']
  - [random_state, POSITIONAL_OR_KEYWORD, '0']
  - [n_neighbors, KEYWORD_ONLY, None]
  - [weights, KEYWORD_ONLY, None]
  - [denoise, KEYWORD_ONLY, 'True']
  - [engine, KEYWORD_ONLY, '''auto''']
  - [n_resamples, KEYWORD_ONLY, '3']
  metricfuse:MetricFusion.fit:
  - [self, POSITIONAL_OR_KEYWORD]
  - [views, POSITIONAL_OR_KEYWORD]
  - [y, POSITIONAL_OR_KEYWORD, None]
  metricfuse:MetricFusion.fit_predict:
  - [self, POSITIONAL_OR_KEYWORD]
  - [X, POSITIONAL_OR_KEYWORD]
  - [y, POSITIONAL_OR_KEYWORD, None]
  - [kwargs, VAR_KEYWORD]
  metricfuse:MetricFusion.kneighbors:
  - [self, POSITIONAL_OR_KEYWORD]
  - [views, POSITIONAL_OR_KEYWORD, None]
  - [n_neighbors, POSITIONAL_OR_KEYWORD, '20']
  - [return_distance, POSITIONAL_OR_KEYWORD, 'True']
  metricfuse:SimilarityNetworkFusion:
  - [rule, POSITIONAL_OR_KEYWORD, '''half-diagonal''']
  - [n_neighbors, POSITIONAL_OR_KEYWORD, '20']
  - [mu, POSITIONAL_OR_KEYWORD, '0.5']
  - [n_iter, POSITIONAL_OR_KEYWORD, '20']
  - [metric, POSITIONAL_OR_KEYWORD, '''sqeuclidean''']
  metricfuse:SimilarityNetworkFusion.fit:
  - [self, POSITIONAL_OR_KEYWORD]
  - [views, POSITIONAL_OR_KEYWORD]
  - [y, POSITIONAL_OR_KEYWORD, None]
  metricfuse:pairwise_distances:
  - [first, POSITIONAL_OR_KEYWORD]
  - [second, POSITIONAL_OR_KEYWORD, None]
  - [metric, KEYWORD_ONLY, '''euclidean''']
  metricfuse.descriptors:contour_distances:
  - [first, POSITIONAL_OR_KEYWORD]
  - [second, POSITIONAL_OR_KEYWORD, None]
  - [skip_penalty, KEYWORD_ONLY, '0.6']
  - [n_starts, KEYWORD_ONLY, '8']
  - [mirror, KEYWORD_ONLY, 'True']
  metricfuse.descriptors:contour_points:
  - [images, POSITIONAL_OR_KEYWORD]
  - [n_points, KEYWORD_ONLY, '100']
  metricfuse.descriptors:generative_distances:
  - [first, POSITIONAL_OR_KEYWORD]
  - [second, POSITIONAL_OR_KEYWORD, None]
  - [mirror, KEYWORD_ONLY, 'True']
  metricfuse.descriptors:gist:
  - [images, POSITIONAL_OR_KEYWORD]
  - [grid, KEYWORD_ONLY, '4']
  metricfuse.descriptors:hog:
  - [images, POSITIONAL_OR_KEYWORD]
  - [size, KEYWORD_ONLY, '32']
  metricfuse.descriptors:inner_distance_shape_context:
  - [images, POSITIONAL_OR_KEYWORD]
  - [n_points, KEYWORD_ONLY, '100']
  metricfuse.descriptors:lbp:
  - [images, POSITIONAL_OR_KEYWORD]
  - [rows, KEYWORD_ONLY, '3']
  - [columns, KEYWORD_ONLY, '3']
  - [radius, KEYWORD_ONLY, '1']
  - [smoothing, KEYWORD_ONLY, '0']
  - [sqrt, KEYWORD_ONLY, 'False']
  metricfuse.descriptors:pixels:
  - [images, POSITIONAL_OR_KEYWORD]
  - [size, KEYWORD_ONLY, None]
  metricfuse.descriptors:profiles:
  - [images, POSITIONAL_OR_KEYWORD]
  - [size, KEYWORD_ONLY, None]
  metricfuse.descriptors:shape_context:
  - [images, POSITIONAL_OR_KEYWORD]
  - [n_points, KEYWORD_ONLY, '100']
  metricfuse.descriptors:sift_bag:
  - [images, POSITIONAL_OR_KEYWORD]
  - [n_words, KEYWORD_ONLY, '8192']
  - [max_side, KEYWORD_ONLY, '480']
  - [codebook, KEYWORD_ONLY, None]
  - [seed, KEYWORD_ONLY, '0']
  metricfuse.descriptors:sift_codebook:
  - [images, POSITIONAL_OR_KEYWORD]
  - [keypoints, KEYWORD_ONLY, 'False']
  - [n_words, KEYWORD_ONLY, None]
  - [max_side, KEYWORD_ONLY, None]
  - [seed, KEYWORD_ONLY, '0']
  metricfuse.descriptors:sift_llc:
  - [images, POSITIONAL_OR_KEYWORD]
  - [n_words, KEYWORD_ONLY, '2048']
  - [max_side, KEYWORD_ONLY, '500']
  - [codebook, KEYWORD_ONLY, None]
  - [seed, KEYWORD_ONLY, '0']
  metricfuse.descriptors:sift_spm:
  - [images, POSITIONAL_OR_KEYWORD]
  - [n_words, KEYWORD_ONLY, '2048']
  - [max_side, KEYWORD_ONLY, '500']
  - [codebook, KEYWORD_ONLY, None]
  - [seed, KEYWORD_ONLY, '0']
