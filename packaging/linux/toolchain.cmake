# GCC 12 on glibc 2.17, with every other library static. The script `build` beside this file installs what it names.
get_filename_component(repository "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(portable "${repository}/build/portable")
set(PORTABLE_LIBRARIES "${portable}/libraries")

set(CMAKE_C_COMPILER "${portable}/compiler/bin/x86_64-conda-linux-gnu-gcc")
set(CMAKE_CXX_COMPILER "${portable}/compiler/bin/x86_64-conda-linux-gnu-g++")
set(CMAKE_SYSROOT "${portable}/compiler/x86_64-conda-linux-gnu/sysroot")

# The build machine's own libraries need a newer glibc, and must never be found.
set(CMAKE_FIND_ROOT_PATH "${PORTABLE_LIBRARIES}")
set(CMAKE_PREFIX_PATH "${PORTABLE_LIBRARIES}")
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(ENV{PKG_CONFIG_LIBDIR} "${PORTABLE_LIBRARIES}/lib/pkgconfig")
set(CURL_NO_CURL_CMAKE ON)
set(fmt_DIR "${CMAKE_CURRENT_LIST_DIR}/cmake")
set(yaml-cpp_DIR "${CMAKE_CURRENT_LIST_DIR}/cmake")

set(CMAKE_C_FLAGS_INIT
    "-ffunction-sections -fdata-sections -fstack-protector-strong \"-ffile-prefix-map=${repository}/=\"")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")
# --exclude-libs keeps the static libraries' symbols from taking the place of those that the driver brings.
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "-static-libstdc++ -static-libgcc -Wl,--gc-sections,--as-needed,--exclude-libs,ALL,-z,relro,-z,now")
set(CMAKE_SKIP_RPATH ON)

# What libcurl and libarchive need in turn, which CMake's find modules do not know.
set(CMAKE_CXX_STANDARD_LIBRARIES "\"-L${PORTABLE_LIBRARIES}/lib\" -lssl -lcrypto -lz -lbz2 -llzma -lzstd -ldl -pthread")
