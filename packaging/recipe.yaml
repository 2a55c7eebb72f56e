package:
  name: pdetrial
  version: 0.2.0

source:
  path: ..

build:
  script:
    # The tools that build plug-ins and render figures are in the same environment as the program.
    - >-
      cmake -S . -B package-build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=$PREFIX
      -DCMAKE_INSTALL_PREFIX=$PREFIX -DPDETRIAL_DEVELOPER=OFF -DPDETRIAL_TOOLS=. -DPython_EXECUTABLE=$PREFIX/bin/python
    - cmake --build package-build --parallel $CPU_COUNT
    - cmake --install package-build

requirements:
  build:
    - gxx_linux-64 15.*
    - sysroot_linux-64 2.28.*
    - cmake 4.*
    - ninja 1.13.*
  host:
    - libtorch 2.13.* cpu_generic*
    - libopenblas 0.3.* openmp*
    - openblas 0.3.* openmp*
    - cgal-cpp 6.*
    - cli11 2.*
    - eigen 5.0.*
    - fftw 3.3.*
    - fmt 12.1.*
    - indicators 2.3.*
    - libboost-headers 1.*
    - libhwy 1.*
    - llvm-openmp
    - libpng 1.6.*
    - mumps-seq 5.8.*
    - nanobind 2.12.*
    - nlohmann_json 3.12.*
    - numpy
    - python 3.12.*
    - reproc-cpp 14.2.*
    - suitesparse 7.10.*
    - tomlplusplus 3.3.*
    - vl-convert-python 1.9.*
    - xxhash 0.8.*
  run:
    - __glibc >=2.28
    - libtorch 2.13.* cpu_generic*
    - libopenblas 0.3.* openmp*
    - mumps-seq 5.8.*
    - gxx 15.*
    - cmake 4.*
    - ninja 1.13.*
    - eigen 5.0.*
    - nlohmann_json 3.12.*
    - python 3.12.*
    - pip
    - numpy
    - pandas
    - pytorch 2.13.* cpu_generic*
    - vl-convert-python 1.9.*
  ignore_run_exports:
    from_package: [cgal-cpp]

tests:
  # From outside the checkout, with nothing but the package and what runs a notebook.
  - script:
      - jupyter execute examples/tour.ipynb
    requirements:
      run: [ipykernel, matplotlib-base, nbclient]
    files:
      source: [examples/tour.ipynb]

about:
  summary: Benchmarks and compares PDE solvers, neural and classical, on the same problems
  license: MIT AND GPL-3.0-or-later
  license_file: LICENSE
