cmake_minimum_required(VERSION 3.28)
project(pdetrial VERSION 0.2.0 LANGUAGES C CXX)

include(cmake/Settings.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Dependencies.cmake)

# Each library links only those above it in this list.
pdetrial_library(core core)
pdetrial_embed(core problems=problems/catalog studies=harness/studies/catalog)
target_link_libraries(core PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PRIVATE xxhash)

pdetrial_library(problems problems problems/checks problems/features problems/files problems/geometry problems/symbolic)
target_link_libraries(problems PUBLIC core PRIVATE OpenMP::OpenMP_CXX cgal tomlplusplus::tomlplusplus xxhash)

pdetrial_library(solvers solvers solvers/numerics)
target_link_libraries(solvers PUBLIC problems OpenMP::OpenMP_CXX PRIVATE SuiteSparse::CHOLMOD SuiteSparse::UMFPACK fftw mumps openblas)
include(cmake/Fingerprints.cmake)

pdetrial_library(fdm fdm)
target_link_libraries(fdm PUBLIC solvers PRIVATE fftw)

pdetrial_library(fem fem)
target_link_libraries(fem PUBLIC solvers)

pdetrial_library(spectral solvers/spectral)
target_link_libraries(spectral PUBLIC solvers PRIVATE fftw)

pdetrial_library(neural solvers/neural solvers/neural/engine solvers/neural/methods solvers/neural/optimisers)
target_link_libraries(neural PUBLIC solvers torch PRIVATE kernels)

pdetrial_library(results results/figures results/records results/reports results/statistics results/tables)
target_link_libraries(results PUBLIC problems PRIVATE OpenMP::OpenMP_CXX png)

# It opens the neural library at run time, and only when a run needs it.
pdetrial_library(harness harness/authoring harness/executors harness/host harness/methods harness/methods/outside harness/reports
                 harness/runs harness/scoring harness/studies)
target_link_libraries(harness PUBLIC results fdm fem spectral reproc++ tomlplusplus::tomlplusplus PRIVATE hwy::hwy xxhash ${CMAKE_DL_LIBS})
set_source_files_properties(harness/host/installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "PDETRIAL_TOOLS=\"${PDETRIAL_TOOLS}\";PDETRIAL_LIBRARIES=\"${library_versions}\";PDETRIAL_PYTHON_PACKAGES=\"${python_packages}\"")

# The library's two clients: the program and the Python module.
file(GLOB sources CONFIGURE_DEPENDS harness/cli/*.cpp)
add_executable(pdetrial ${sources})
target_compile_options(pdetrial PRIVATE ${warnings})
target_link_libraries(pdetrial PRIVATE harness CLI11::CLI11 indicators::indicators)
add_custom_target(program DEPENDS pdetrial neural shared_files)
if(NOT PDETRIAL_SANITIZER)  # Python could not load it
  add_subdirectory(python)
endif()

include(cmake/Install.cmake)

add_executable(burgers_reference tools/burgers_reference.cpp)
target_link_libraries(burgers_reference PRIVATE problems)

option(PDETRIAL_DEVELOPER "Add the tests and the benchmarks" ON)
if(PDETRIAL_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
