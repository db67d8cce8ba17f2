find_package(zydis REQUIRED)
target_link_libraries(binary PRIVATE Zydis::Zydis)
