include(CMakeFindDependencyMacro)
find_dependency(Eigen3)
find_dependency(fmt)
find_dependency(nlohmann_json)
find_dependency(OpenMP COMPONENTS CXX)
find_dependency(Threads)
find_dependency(Torch)
include(${CMAKE_CURRENT_LIST_DIR}/pdetrialTargets.cmake)

# Builds a plug-in, method.so, from these sources. Link it to pdetrial::solvers or pdetrial::neural.
function(pdetrial_add_method target)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME method CXX_SCAN_FOR_MODULES OFF)
  # Matrices cross between the plug-in and pdetrial. With -march=native, Eigen would allocate them in another way.
  target_compile_definitions(${target} PRIVATE EIGEN_MAX_ALIGN_BYTES=16 EIGEN_MALLOC_ALREADY_ALIGNED=1)
  target_link_options(${target} PRIVATE LINKER:--no-undefined)
endfunction()
