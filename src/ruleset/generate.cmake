# Embeds rules/ in the program. The generated file holds only data, so a changed rule rebuilds in a moment.
file(GLOB rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/*/*.toml)
set(embedded ${PROJECT_BINARY_DIR}/generated/embedded_rules.cpp)
# The list is a dependency too, so that removing a file counts as a change.
file(CONFIGURE OUTPUT ${embedded}.list CONTENT "${rule_files}" @ONLY)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DRULES=${PROJECT_SOURCE_DIR}/rules -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${rule_files} ${embedded}.list ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  COMMENT "Embedding rules/"
  VERBATIM)
set_source_files_properties(${embedded} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_LIST_DIR})
list(APPEND sources ${embedded})
