find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_support STATIC support/support.cpp)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC catalog GTest::gtest_main rapidcheck)
# Optimising the tests costs more compile time than it saves in running them.
target_compile_options(test_support PUBLIC -O0)

if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(test_support PRIVATE <filesystem> <gtest/gtest.h> <rapidcheck/gtest.h>)
endif()

add_executable(misbehave beds/misbehave.cpp)
if(WIN32)
  target_sources(misbehave PRIVATE beds/misbehave.rc)
  target_link_options(misbehave PRIVATE -municode)
else()
  add_library(stand_in_cuda SHARED beds/stand_in_driver.cpp)
  add_library(stand_in_nvml SHARED beds/stand_in_driver.cpp)
  set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY driver)
  set_target_properties(stand_in_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY driver)
endif()

set(TENSORUP_PROPERTY_CASES 400 CACHE STRING "How many cases each property test tries")
add_custom_target(unit_tests)

# One test program per layer, from tests/LAYER. The seed makes the property tests repeatable.
foreach(layer base os catalog binary machine runner python project compat plan diagnose logs starlark bazel download env
              source commands report)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "${TENSORUP_OTHER_OS}")
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test PRIVATE ${layer} test_support)
  target_compile_definitions(${layer}_test PRIVATE MISBEHAVE="$<IF:$<BOOL:${WIN32}>,tests/misbehave.exe,$<TARGET_FILE:misbehave>>")
  add_dependencies(${layer}_test misbehave)
  add_dependencies(unit_tests ${layer}_test)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${layer}_test REUSE_FROM test_support)
  endif()
  add_test(NAME ${layer} COMMAND ${layer}_test)
  set_tests_properties(${layer} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20261225 max_success=${TENSORUP_PROPERTY_CASES}")
endforeach()
target_link_libraries(logs_test PRIVATE Iconv::Iconv re2::re2)
