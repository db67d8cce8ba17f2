# Debian's MinGW-w64, for 64-bit Windows 7 and later. The programs need no DLL but those of Windows itself.
# The script `libraries` beside this file builds what it names.
get_filename_component(repository "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(WINDOWS_LIBRARIES "${repository}/build/windows/libraries")
set(WINDOWS_MINGW /usr/x86_64-w64-mingw32)

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
# GCC 12 has std::thread only in the "posix" variant.
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# The build machine's own headers and libraries are for Linux, and must never be found.
set(CMAKE_FIND_ROOT_PATH "${WINDOWS_LIBRARIES}" "${WINDOWS_MINGW}")
set(CMAKE_PREFIX_PATH "${WINDOWS_LIBRARIES}")
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
# CMake's find modules would choose DLLs, and do not know what a static library needs in turn.
set(CMAKE_FIND_PACKAGE_PREFER_CONFIG ON)

# A whole layer compiled as one file can have more sections than a plain object file holds, hence -mbig-obj.
set(CMAKE_C_FLAGS_INIT "-march=x86-64 -D_WIN32_WINNT=0x0601 -ffunction-sections -fstack-protector-strong \
-Wa,-mbig-obj \"-ffile-prefix-map=${repository}/=\"")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-static -s -Wl,--gc-sections,--no-insert-timestamp")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${CMAKE_SHARED_LINKER_FLAGS_INIT}")
# The stack is as large as on Linux, so that the parsers' limits on nesting hold on both.
set(CMAKE_EXE_LINKER_FLAGS_INIT "${CMAKE_SHARED_LINKER_FLAGS_INIT} -Wl,--stack,8388608")
