channels:
  - conda-forge
  - nodefaults
dependencies:
  - fenics-dolfinx
  - mpich
  - petsc=*=real*
  - petsc4py
  - python=3.12
  - python-gmsh
