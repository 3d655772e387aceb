# Where each data set comes from. A mirror holds each file under the same relative path.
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
