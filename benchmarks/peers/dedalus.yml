channels:
  - conda-forge
  - nodefaults
dependencies:
  - dedalus=3
  - mpich
  - python=3.12
