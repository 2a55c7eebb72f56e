# Hashes of the sources: those of the code enter each run's id, and that of the headers marks plug-ins.
# Included, this file adds the rule; run as a script, it is the rule.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
set(parts shared fdm fem neural spectral outside scorer headers)
# Each part is some folders, with all that is below them.
set(shared_folders core problems solvers)
set(fdm_folders fdm)
set(fem_folders fem)
set(neural_folders solvers/neural)
set(spectral_folders solvers/spectral)
set(outside_folders harness/methods/outside)
set(scorer_folders harness/scoring)
set(headers_folders core problems solvers)
foreach(part IN LISTS parts)
  list(TRANSFORM ${part}_folders APPEND /*.?pp OUTPUT_VARIABLE patterns)
  list(TRANSFORM patterns PREPEND ${root}/)
  file(GLOB_RECURSE ${part}_files RELATIVE ${root} ${patterns})
  if(part STREQUAL shared)
    list(FILTER shared_files EXCLUDE REGEX "^solvers/(neural|spectral)/")
  elseif(part STREQUAL headers)
    list(FILTER headers_files INCLUDE REGEX "hpp$")
  endif()
  list(TRANSFORM ${part}_files PREPEND ${root}/)
  list(APPEND all_files ${${part}_files})
endforeach()

if(NOT CMAKE_SCRIPT_MODE_FILE)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(GLOB head_log ${root}/.git/logs/HEAD)
  add_custom_command(
    OUTPUT ${generated}/stamp
    BYPRODUCTS ${generated}/pdetrial_interface.hpp ${generated}/pdetrial_fingerprints.hpp
    COMMAND ${CMAKE_COMMAND} -Dgenerated=${generated} -Dversion=${PROJECT_VERSION} -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${all_files} ${head_log} ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Hashing the sources"
    VERBATIM)
  add_custom_target(fingerprints DEPENDS ${generated}/stamp)
  add_dependencies(solvers fingerprints)
  target_include_directories(solvers PUBLIC $<BUILD_INTERFACE:${generated}>)
  return()
endif()

foreach(part IN LISTS parts)
  set(hashes "")
  foreach(file IN LISTS ${part}_files)
    file(SHA1 ${file} hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA1 ${part} "${hashes}")
  string(SUBSTRING ${${part}} 0 12 ${part})
  string(APPEND entries "{\"${part}\", \"${${part}}\"}, ")
endforeach()
if(EXISTS ${root}/.git)
  execute_process(COMMAND git -C ${root} describe --always --dirty --abbrev=12 OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT ${generated}/pdetrial_interface.hpp CONTENT "#define PDETRIAL_INTERFACE \"${version}+${headers}\"\n")
file(CONFIGURE OUTPUT ${generated}/pdetrial_fingerprints.hpp CONTENT
     "#define PDETRIAL_VERSION \"${version}\"\n#define PDETRIAL_COMMIT \"${commit}\"\n#define PDETRIAL_FINGERPRINTS ${entries}\n")
file(TOUCH ${generated}/stamp)
