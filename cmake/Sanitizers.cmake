# ./dev fuzz and ./dev sanitize set this, and build with Clang.
set(PDETRIAL_SANITIZER "" CACHE STRING "address, which brings the checks for undefined behaviour too, or thread")
if(PDETRIAL_SANITIZER STREQUAL address)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(EIGEN_MALLOC_ALREADY_ALIGNED=1)  # as in plug-ins, which are built without sanitizers
  # The libraries that hold parsers tell libFuzzer which branches an input takes.
  set(fuzzed_libraries core problems results harness)
elseif(PDETRIAL_SANITIZER STREQUAL thread)
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
