# What only the checks need. ./dev creates it in .tools/dev/ on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clangxx=22
  - compiler-rt=22
  - llvm-openmp=22
  - llvm-tools=22
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
  - rattler-build=0.63
  - python=3.12
  - jsonschema
  - numpy
  - pandas
  - pytest
  - scipy
  - selenium
