add_library(linkclash_settings INTERFACE)
target_include_directories(linkclash_settings INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(linkclash_settings INTERFACE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                                    $<$<BOOL:${LINKCLASH_WERROR}>:-Werror>)
set(linkclash_previous_stage linkclash_settings)

# Declares the library of src/NAME and the unit tests of tests/NAME. Further arguments are its private libraries.
# A stage that generates sources does so in src/NAME/generate.cmake, by adding them to `sources`.
function(linkclash_stage name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  include(${PROJECT_SOURCE_DIR}/src/${name}/generate.cmake OPTIONAL)
  add_library(linkclash_${name} STATIC ${sources})
  target_link_libraries(linkclash_${name} PUBLIC ${linkclash_previous_stage} PRIVATE ${ARGN})
  set(linkclash_previous_stage linkclash_${name} PARENT_SCOPE)

  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*_test.cpp)
  if(BUILD_TESTING AND tests)
    add_executable(${name}_test ${tests})
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${name}_test PRIVATE linkclash_${name} GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${name}_test)
  endif()

  # A small program through which pytest sees a stage's own results.
  if(BUILD_TESTING AND EXISTS ${PROJECT_SOURCE_DIR}/tests/${name}/facts.cpp)
    add_executable(${name}_facts ${PROJECT_SOURCE_DIR}/tests/${name}/facts.cpp)
    set_target_properties(${name}_facts PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${name}_facts PRIVATE linkclash_${name} nlohmann_json::nlohmann_json)
  endif()
endfunction()
