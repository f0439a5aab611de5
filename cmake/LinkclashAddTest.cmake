# linkclash_add_test([NAME name] [TARGETS target...] [PATHS path...] [ARGS argument...])
#
# Adds a CTest test that audits the files of TARGETS together with PATHS (environments, wheels, binaries), or the whole
# build tree if neither is given. ARGS go to `linkclash scan`. The test's name is linkclash unless given.
#
# This file also works alone, copied into a project: it then looks for the program on PATH.
function(linkclash_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME" "TARGETS;PATHS;ARGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "linkclash_add_test: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME linkclash)
  endif()

  if(TARGET linkclash::program)
    set(program linkclash::program)
  else()
    find_program(LINKCLASH_PROGRAM linkclash REQUIRED)
    set(program ${LINKCLASH_PROGRAM})
  endif()

  list(TRANSFORM arg_TARGETS REPLACE ".+" "$<TARGET_FILE:\\0>")
  set(audited ${arg_TARGETS} ${arg_PATHS})
  if(NOT audited)
    set(audited ${CMAKE_BINARY_DIR})
  endif()
  # In the source folder, relative paths mean what they say, and the project's linkclash.toml is found.
  add_test(NAME ${arg_NAME} COMMAND ${program} scan ${audited} ${arg_ARGS} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()
