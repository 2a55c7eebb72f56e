# What pdetrial needs to build, run and test. ./pdetrial and ./dev create it in .env/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx=15
  - sysroot_linux-64=2.28   # the oldest glibc that the program runs on
  - cmake=4
  - ninja=1.13
  - ccache=4
  - mold=2.40
  # Libraries
  - libtorch=2.13.*=cpu_generic*
  - libopenblas=0.3.*=openmp*
  - openblas=0.3.*=openmp*
  - benchmark=1.9
  - catch2=3
  - cli11=2
  - eigen=5.0
  - fftw=3.3
  - fmt=12.1
  - indicators=2.3
  - libhwy=1
  - mumps-seq=5.8
  - nlohmann_json=3.12
  - reproc-cpp=14.2
  - suitesparse=7.10
  - tomlplusplus=3.3
  - cgal-cpp=6
  - libboost-headers=1
  - libpng=1.6
  - xxhash=0.8
  - vl-convert-python=1.9
  - python=3.12
  - pip
  # The Python module, its tests and its notebook
  - nanobind=2.12
  - pandas
  - pytest
  - ipykernel
  - matplotlib-base
  - nbclient
  # For methods written in Python
  - numpy
  - pytorch=2.13.*=cpu_generic*
