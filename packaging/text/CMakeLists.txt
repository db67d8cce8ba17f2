# The libraries for text, as static ones for the Windows and portable programs. SOURCES holds Debian's sources, whose RE2
# needs no Abseil.
cmake_minimum_required(VERSION 3.25)
project(text_libraries LANGUAGES C CXX)
add_compile_definitions(NDEBUG NOMINMAX UTF8PROC_STATIC)
add_compile_options(-O2)

set(re2 "${SOURCES}/re2")
file(GLOB sources "${re2}/re2/*.cc")
list(FILTER sources EXCLUDE REGEX "filtered_re2|prefilter|/set\\.cc")
add_library(re2 STATIC ${sources} "${re2}/util/rune.cc" "${re2}/util/strutil.cc")
target_include_directories(re2 PRIVATE "${re2}")
install(FILES "${re2}/re2/re2.h" "${re2}/re2/stringpiece.h" DESTINATION include/re2)

file(GLOB sources "${SOURCES}/uchardet/src/*.cpp" "${SOURCES}/uchardet/src/LangModels/*.cpp")
add_library(uchardet STATIC ${sources})
install(FILES "${SOURCES}/uchardet/src/uchardet.h" DESTINATION include/uchardet)

add_library(utf8proc STATIC "${SOURCES}/utf8proc/utf8proc.c")
install(FILES "${SOURCES}/utf8proc/utf8proc.h" DESTINATION include)

foreach(name re2 uchardet utf8proc)
  configure_file(config.cmake.in ${name}-config.cmake @ONLY)
  install(TARGETS ${name} DESTINATION lib)
  install(FILES "${PROJECT_BINARY_DIR}/${name}-config.cmake" DESTINATION .)
endforeach()
