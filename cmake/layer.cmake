if(WIN32)
  set(TENSORUP_OTHER_OS "_(posix|linux)\\.cpp$")
else()
  set(TENSORUP_OTHER_OS "_windows\\.cpp$")
endif()

# tensorup_layer(NAME [PROGRAM target] USES layer... [PUBLIC library...] [PRIVATE library...])
# Makes src/NAME a library, or a program. Its headers are reachable only through a folder of its own that holds a link
# to them, so a layer that includes one it does not list fails to compile.
function(tensorup_layer name)
  cmake_parse_arguments(LAYER "" "PROGRAM" "USES;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "${TENSORUP_OTHER_OS}")
  if(LAYER_PROGRAM)
    set(target ${LAYER_PROGRAM})
    add_executable(${target} ${sources})
  else()
    set(target ${name})
    add_library(${target} STATIC ${sources})
  endif()

  set(view "${PROJECT_BINARY_DIR}/layers/${name}/src")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/src/${name}" "${view}/${name}" SYMBOLIC)
  target_include_directories(${target} PUBLIC "${view}")
  target_link_libraries(${target} PUBLIC ${LAYER_USES} ${LAYER_PUBLIC} PRIVATE ${LAYER_PRIVATE})

  # Compiled file by file, most of the time would go into the standard library's headers.
  if(NOT CMAKE_UNITY_BUILD AND name STREQUAL "base")
    target_precompile_headers(base PRIVATE <algorithm> <chrono> <filesystem> <functional> <future> <map> <memory>
                                           <optional> <set> <string> <variant> <vector>)
  elseif(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} REUSE_FROM base)
  endif()
endfunction()
