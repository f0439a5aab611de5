# All the fuzz targets, as one program. Without libFuzzer, it only replays the inputs that it is given.
option(LINKCLASH_LIBFUZZER "Link the fuzz targets with libFuzzer" OFF)

add_executable(fuzzer tests/fuzz/targets.cpp)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_include_directories(fuzzer PRIVATE src)
target_link_libraries(fuzzer PRIVATE linkclash_report)
if(LINKCLASH_LIBFUZZER)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_sources(fuzzer PRIVATE tests/fuzz/replay.cpp)
endif()
