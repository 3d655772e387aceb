channels:
  - conda-forge
dependencies:
  - python =3.12
  - joblib >=1.4
  - numba >=0.61
  - numpy >=2.0
  - psutil >=5.9
  - scikit-learn >=1.6
  - scipy >=1.14
  - threadpoolctl >=3.5
  - pip
  - pip:
      - snfpy==0.2.2
