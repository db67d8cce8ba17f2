# conda-forge's own configuration names the shared library.
add_library(yaml-cpp INTERFACE IMPORTED)
target_include_directories(yaml-cpp INTERFACE "${PORTABLE_LIBRARIES}/include")
target_link_libraries(yaml-cpp INTERFACE "${PORTABLE_LIBRARIES}/lib/libyaml-cpp.a")
