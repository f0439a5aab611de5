# Defines the library linkclash::linkclash, the executable linkclash::program, and the function linkclash_add_test.
include(${CMAKE_CURRENT_LIST_DIR}/linkclashTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/LinkclashAddTest.cmake)
