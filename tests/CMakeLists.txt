find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_support STATIC support/support.cpp)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC catalog GTest::gtest_main rapidcheck)
# Optimising the tests costs more compile time than it saves in running them.
target_compile_options(test_support PUBLIC -O0)

add_executable(misbehave beds/misbehave.cpp)
add_library(stand_in_cuda SHARED beds/stand_in_driver.cpp)
add_library(stand_in_nvml SHARED beds/stand_in_driver.cpp)
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY driver)
set_target_properties(stand_in_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY driver)

# One test program per layer, from tests/LAYER. The seed makes the property tests repeatable.
foreach(layer base os catalog machine python runner plan jobs)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "${TENSORUP_OTHER_OS}")
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test PRIVATE ${layer} test_support)
  target_compile_definitions(${layer}_test PRIVATE MISBEHAVE="$<TARGET_FILE:misbehave>")
  add_dependencies(${layer}_test misbehave)
  add_test(NAME ${layer} COMMAND ${layer}_test)
  set_tests_properties(${layer} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20261225 max_success=400")
endforeach()
