# The reference for SNF's half-diagonal rule. snf2 needs Python 3.12.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python =3.12
  - numpy >=2.0
  - scipy >=1.14
  - pip
  - pip:
      - snf2==0.2.0
