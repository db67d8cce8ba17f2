add_library(Zydis::Zydis INTERFACE IMPORTED)
target_include_directories(Zydis::Zydis INTERFACE "${CMAKE_CURRENT_LIST_DIR}/include")
target_link_libraries(Zydis::Zydis INTERFACE "${CMAKE_CURRENT_LIST_DIR}/lib/libZydis.a")
target_compile_definitions(Zydis::Zydis INTERFACE ZYCORE_STATIC_BUILD ZYDIS_STATIC_BUILD)
