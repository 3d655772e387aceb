# Where each data set comes from. A mirror holds each file under the same relative path.
# Where an entry lists two files, the second is a part of the first that a mirror may hold instead.
# A config can override an entry, for example when a URL has moved.
sources:
  att:
    - file: att/att_faces.zip
      url: https://raw.githubusercontent.com/informramiz/opencv-face-recognition-python/37054056ff2a525d042be1880daaa4e71d1bb9eb/att_faces.zip
      checksum: sha256:509d763bd2276aa054d260d7f1000e8be212738134f2f83d8ff13bc2adf1c8ec
  umist:
    - file: umist/UMIST.mat
      url: https://raw.githubusercontent.com/hyzhang98/AdaGAE/6d04946060bacd41ee31eba5c124887bca44f369/data/UMIST.mat
      checksum: sha256:247ce22f5aa04ea95e584756e9255f29b340ed43352b67a92daac724a2144b09
  coil20:
    - file: coil20/COIL20.mat
      url: https://raw.githubusercontent.com/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/COIL20.mat
      checksum: sha256:4595ebdda07f47b0eb014fcfaddc22b452f9aed9c1d9261a0d5bc336c1ee1344
  mpeg7:
    - file: mpeg7/MPEG7dataset.zip
      url: https://raw.githubusercontent.com/mzucker/fit_colormaps/4e4402a39db8a8545a427f51fa2421f27ce6ce8d/MPEG7dataset.zip
      checksum: sha256:ce8d87409d1b87b07352ebf6e0eafb8884bea6e4027cb7a23c228e7a3685bd0d
  caltech101:
    - file: caltech101/caltech-101.zip
      url: https://data.caltech.edu/records/mzrjq-6wc02/files/caltech-101.zip
      checksum: md5:3138e1922a9193bfa496528edbbc45d0
    - file: caltech101/101_ObjectCategories-12.tar
      checksum: sha256:6fa6dc6518b2652a413bbb638484f81a018685440a917038cb09e8b6d2bdaada
  ukbench:
    # No checksum is published, so the reader counts the images.
    - file: ukbench/ukbench.zip
      url: https://archive.org/download/ukbench/ukbench.zip
    - file: ukbench/ukbench-280.tar
      checksum: sha256:fac453cc610e9f8f7d1f3eb45fdf0c6b8c06a3125ae5235014a1a214ff67bc17
  ukbench_voc:
    - file: ukbench/ukbench_rank_voc.txt
      url: https://raw.githubusercontent.com/RedShit/Graph_Fusion/6e2fd93b39d5c5545db28c48f49531cefb6a10c9/src/data/ukbench_rank_voc.txt
      checksum: sha256:0b911044d444f9dc5fdc236681114e65010851e5281db10926526c18400ea318
  ukbench_hsv:
    - file: ukbench/ukbench_rank_hsv3d.txt
      url: https://raw.githubusercontent.com/RedShit/Graph_Fusion/6e2fd93b39d5c5545db28c48f49531cefb6a10c9/src/data/ukbench_rank_hsv3d.txt
      checksum: sha256:faffed56632e5224a06591aa2124c59217506c098bc621369bc77833f7143b9f
  usps:
    - file: usps/usps.h5
      url: https://raw.githubusercontent.com/niuers/Learning-From-Data-A-Short-Course/879a698b960e5867f7c2b11f8938fa89c3d21839/data/usps.h5
      checksum: sha256:734f88c541104a956d88be2c95d03b4a463ffd74ccc2ba9c80841fb98e3fcb36
  mnist_images:
    - file: mnist/train-images-idx3-ubyte.gz
      url: https://ossci-datasets.s3.amazonaws.com/mnist/train-images-idx3-ubyte.gz
      checksum: sha256:440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609
  mnist_labels:
    - file: mnist/train-labels-idx1-ubyte.gz
      url: https://ossci-datasets.s3.amazonaws.com/mnist/train-labels-idx1-ubyte.gz
      checksum: sha256:3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c
  mnist_test_images:
    - file: mnist/t10k-images-idx3-ubyte.gz
      url: https://ossci-datasets.s3.amazonaws.com/mnist/t10k-images-idx3-ubyte.gz
      checksum: sha256:8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6
  mnist_test_labels:
    - file: mnist/t10k-labels-idx1-ubyte.gz
      url: https://ossci-datasets.s3.amazonaws.com/mnist/t10k-labels-idx1-ubyte.gz
      checksum: sha256:f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6
  yaleb:
    - file: yaleb/YaleB_32x32_ori.mat
      url: https://raw.githubusercontent.com/tansyab1/CNN-Sparse/c52b9c2c783bf6e350b11962781b7c2d701ce2c4/data/YaleB_32x32_ori.mat
      checksum: sha256:3fbbda4eb781b9bb28025189677b6727706e114eb0215bbfd718f1f4fcb54b99
  msrc:
    - file: msrc/MSRC-v5.mat
      url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/MSRC-v5.mat
      checksum: sha256:3b3adfad0b4e484cef1c1ecd64ec887ddde9f7655ed638e2fee1f047ae2c9ff0
  3sources:
    - file: 3sources/3Sources.mat
      url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/3Sources.mat
      checksum: sha256:8a94f0e554c5782bc87561314f1bad8ca206910125734f4dbe2492956528c9ae
  bbcsport:
    - file: bbcsport/BBCSport.mat
      url: https://raw.githubusercontent.com/cshaowang/gmc/bceab2fe2c3c9aab0d5bf2dcce2ee255a53560c9/Dataset/BBCSport.mat
      checksum: sha256:73d5afadcc4d32f35ce85174af900a9ddb227e383ee163a192b4ee9f6c3d74fe
  leaves:
    - file: leaves/100Leaves.mat
      url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/100Leaves.mat
      checksum: sha256:4af6d9f6588a720df763580d273dc08014476ac5f64570b0bada8b63b9952f45
  handwritten:
    - file: handwritten/Handwritten.mat
      url: https://raw.githubusercontent.com/ChuanbinZhang/Multi-view-datasets/03ead31e6538322e4e0701c3c28a01595c1a015d/Handwritten.mat
      checksum: sha256:6092a69891afa22785bffd5a4348f52d49a764aa5d40751ec2c4dc0f6ed48a44
  # breast.TCGA of the R package mixOmics, as CSV. It has no URL, so it needs a mirror.
  tcga_mrna:
    - file: breast-tcga/mrna.csv
      checksum: sha256:d5ffe212127df8e52bc7a3d63569f87529901ea50c3bf036bc58c099ebd06999
  tcga_mirna:
    - file: breast-tcga/mirna.csv
      checksum: sha256:3bde10fa7b5ab45972c5e54f1bd5807cbe2fef8333411456330c04ffa5848427
  tcga_protein:
    - file: breast-tcga/protein.csv
      checksum: sha256:7b63e1edb8f0d05ff82168ac51ab3b703c106ead9f2e63b4912815e803890056
  tcga_subtype:
    - file: breast-tcga/subtype.csv
      checksum: sha256:cfc27eb24328f39d7cee1801099a1761d8231658022f3bdd46ba2facbb82236b
