# tensorup_find_library(NAME HEADER)
# Gives NAME::NAME: from the library's own package files where it has them, else from the bare library, as Debian 12
# ships it.
function(tensorup_find_library name header)
  find_package(${name} CONFIG QUIET)
  if(NOT TARGET ${name}::${name})
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${name}_LIBRARY ${name} REQUIRED)
    add_library(${name}::${name} UNKNOWN IMPORTED)
    set_target_properties(${name}::${name} PROPERTIES
      IMPORTED_LOCATION "${${name}_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
  endif()
endfunction()
