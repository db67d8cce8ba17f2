# conda-forge has no static fmt, so it is used as headers alone.
add_library(fmt::fmt INTERFACE IMPORTED)
target_include_directories(fmt::fmt INTERFACE "${PORTABLE_LIBRARIES}/include")
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
