cmake_minimum_required(VERSION 3.28)
project(pdetrial VERSION 0.2.0 LANGUAGES C CXX)

include(cmake/Settings.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Dependencies.cmake)

# Each library links only those above it in this list.
pdetrial_library(problems problems problems/checks problems/features problems/geometry problems/symbolic)
pdetrial_embed(problems problems=problems/catalog studies=harness/studies)
target_link_libraries(problems PUBLIC Eigen3::Eigen fmt::fmt Threads::Threads PRIVATE OpenMP::OpenMP_CXX tomlplusplus::tomlplusplus xxhash)

pdetrial_library(solvers solvers solvers/numerics)
target_link_libraries(solvers PUBLIC problems nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX PRIVATE SuiteSparse::CHOLMOD SuiteSparse::UMFPACK openblas)
include(cmake/Fingerprints.cmake)

pdetrial_library(fdm fdm)
target_link_libraries(fdm PUBLIC solvers PRIVATE fftw)

pdetrial_library(fem fem)
target_link_libraries(fem PUBLIC solvers PRIVATE cgal)

pdetrial_library(spectral solvers/spectral)
target_link_libraries(spectral PUBLIC solvers)

pdetrial_library(neural solvers/neural solvers/neural/engine solvers/neural/methods solvers/neural/optimisers)
target_link_libraries(neural PUBLIC solvers torch PRIVATE kernels)

pdetrial_library(results results results/figures results/records)
target_link_libraries(results PUBLIC problems nlohmann_json::nlohmann_json PRIVATE OpenMP::OpenMP_CXX png xxhash)

# It opens the neural library at run time, and only when a run needs it.
pdetrial_library(harness harness harness/commands harness/executors harness/outside harness/scoring)
target_link_libraries(harness PUBLIC results fdm fem spectral reproc++ tomlplusplus::tomlplusplus PRIVATE CLI11::CLI11 hwy::hwy indicators::indicators xxhash ${CMAKE_DL_LIBS})
target_compile_options(harness PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>)  # a false alarm on open_method(find_method(...))
set_source_files_properties(harness/installation.cpp PROPERTIES COMPILE_DEFINITIONS
  "PDETRIAL_TOOLS=\"${PDETRIAL_TOOLS}\";PDETRIAL_LIBRARIES=\"${library_versions}\"")

add_executable(pdetrial harness/program/main.cpp)
target_link_libraries(pdetrial PRIVATE harness)
add_custom_target(program DEPENDS pdetrial neural shared_files)

include(cmake/Install.cmake)

add_executable(burgers_reference tools/burgers_reference.cpp)
target_link_libraries(burgers_reference PRIVATE problems)

option(PDETRIAL_DEVELOPER "Add the tests and the benchmarks" ON)
if(PDETRIAL_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
