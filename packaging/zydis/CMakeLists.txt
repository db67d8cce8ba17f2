# Zydis' decoder alone, as a static library for the Windows and portable programs. SOURCES holds Debian's source.
cmake_minimum_required(VERSION 3.25)
project(zydis_decoder LANGUAGES C)

set(zydis "${SOURCES}/zydis")
set(sources Decoder DecoderData MetaInfo Register SharedData)
list(TRANSFORM sources REPLACE ".+" "${zydis}/src/\\0.c")
add_library(Zydis STATIC ${sources})
set_target_properties(Zydis PROPERTIES UNITY_BUILD ON)
# Not ZYDIS_MINIMAL_MODE, which leaves out the set that each instruction belongs to.
target_compile_definitions(Zydis PRIVATE NDEBUG ZYCORE_STATIC_BUILD ZYDIS_DISABLE_KNC ZYDIS_STATIC_BUILD)
# Most of the time that it takes to judge a library is spent here.
target_compile_options(Zydis PRIVATE -O2)

# The decoder needs only Zycore's headers. They are copied because the rest of /usr/include is for the build machine.
file(COPY /usr/include/Zycore "${zydis}/include/Zydis" DESTINATION include)
target_include_directories(Zydis PRIVATE "${PROJECT_BINARY_DIR}/include" "${zydis}/src")

install(TARGETS Zydis DESTINATION lib)
install(DIRECTORY "${PROJECT_BINARY_DIR}/include" DESTINATION .)
install(FILES zydis-config.cmake DESTINATION .)
