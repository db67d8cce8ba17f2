if(WIN32)
  set(TENSORUP_OTHER_OS "_(posix|linux)\\.cpp$")
else()
  set(TENSORUP_OTHER_OS "_windows\\.cpp$")
endif()

# tensorup_layer(NAME USES layer... [PUBLIC library...] [PRIVATE library...])
# Makes src/NAME a library. Its headers are reachable only through a folder of its own that holds a link to them, so a
# layer that includes one it does not list fails to compile.
function(tensorup_layer name)
  cmake_parse_arguments(LAYER "" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "${TENSORUP_OTHER_OS}")
  if(NOT sources)
    return()
  endif()
  add_library(${name} STATIC ${sources})

  set(view "${PROJECT_BINARY_DIR}/layers/${name}/src")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/${name}" "${view}/${name}" SYMBOLIC)
  target_include_directories(${name} PUBLIC "${view}")
  target_link_libraries(${name} PUBLIC ${LAYER_USES} ${LAYER_PUBLIC} PRIVATE ${LAYER_PRIVATE})
endfunction()
