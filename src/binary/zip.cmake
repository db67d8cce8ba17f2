if(WIN32)
  # MinGW's zlib comes with it.
  target_link_libraries(binary PRIVATE LibArchive::LibArchive)
else()
  find_package(ZLIB REQUIRED)
  target_link_libraries(binary PRIVATE ZLIB::ZLIB)
endif()
