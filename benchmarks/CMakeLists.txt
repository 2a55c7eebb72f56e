find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pdetrial_benchmarks ${sources})
target_link_libraries(pdetrial_benchmarks PRIVATE harness neural kernels benchmark::benchmark_main)
add_dependencies(pdetrial_benchmarks program)
