execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/${python_packages}/pdetrial)
nanobind_add_module(_library NB_SUPPRESS_WARNINGS NOMINSIZE call.cpp module.cpp)
target_compile_options(_library PRIVATE ${warnings})
target_link_libraries(_library PRIVATE harness)
set_target_properties(_library PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/../../.." INSTALL_RPATH_USE_LINK_PATH ON)
nanobind_add_stub(python_stub MODULE _library OUTPUT ${package}/_library.pyi MARKER_FILE ${package}/py.typed PYTHON_PATH ${package} DEPENDS _library)

file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS pdetrial/*.py)
foreach(source IN LISTS sources)
  configure_file(${source} ${package} COPYONLY)
endforeach()
add_dependencies(program python_stub)

install(TARGETS _library LIBRARY DESTINATION ${python_packages}/pdetrial)
install(FILES ${sources} ${package}/_library.pyi ${package}/py.typed DESTINATION ${python_packages}/pdetrial)
