find_package(Catch2 3 REQUIRED)
include(Catch)
add_compile_definitions(SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_compile_options(-O1)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(pdetrial_tests ${sources})
target_link_libraries(pdetrial_tests PRIVATE harness neural fftw SuiteSparse::SuiteSparseConfig Catch2::Catch2WithMain)
add_dependencies(pdetrial_tests program)
catch_discover_tests(pdetrial_tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache TIMEOUT 1800)

# Every build compiles the fuzzers, so that they keep up with the code. Only one with AddressSanitizer links them.
foreach(name expression problem protocol record study)
  if(PDETRIAL_SANITIZER STREQUAL address)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/${name}.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE harness)
endforeach()

# ThreadSanitizer needs only the fused engine's own tests.
if(PDETRIAL_SANITIZER STREQUAL thread)
  find_library(archer archer_static REQUIRED)
  add_executable(engine_tests neural/engine_test.cpp)
  target_link_libraries(engine_tests PRIVATE neural Catch2::Catch2WithMain $<LINK_LIBRARY:WHOLE_ARCHIVE,${archer}>)
endif()

if(TARGET _library)
  add_test(NAME "the Python module and the helper for methods" COMMAND pdetrial python -m pytest --quiet -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties("the Python module and the helper for methods" PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache TIMEOUT 1800)
endif()
