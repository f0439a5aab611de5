# What the wheel holds besides python/: the program in linkclash/bin, and its libraries in linkclash/lib.
set(bundle ${Python_EXECUTABLE} -m tools.bundle)

if(APPLE)
  set_target_properties(linkclash PROPERTIES INSTALL_RPATH @loader_path/../lib)
  target_link_options(linkclash PRIVATE -dead_strip)
else()
  get_target_property(lief LIEF::LIEF IMPORTED_LOCATION_RELEASE)
  set(detached_lief ${PROJECT_BINARY_DIR}/libLIEF.so)
  execute_process(COMMAND ${bundle} detach ${lief} ${detached_lief} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  COMMAND_ERROR_IS_FATAL ANY)
  set_target_properties(LIEF::LIEF PROPERTIES IMPORTED_LOCATION_RELEASE ${detached_lief})
  target_link_options(linkclash PRIVATE -static-libstdc++ LINKER:--gc-sections,--as-needed)
endif()

install(TARGETS linkclash DESTINATION linkclash/bin)
install(CODE "set(command [[${bundle};bundle;${LINKCLASH_TOOLCHAIN}]] \"\${CMAKE_INSTALL_PREFIX}/linkclash/bin/linkclash\"
                          [[${SKBUILD_METADATA_DIR}/licenses;${detached_lief}]])
              execute_process(COMMAND \${command} WORKING_DIRECTORY [[${PROJECT_SOURCE_DIR}]] COMMAND_ERROR_IS_FATAL ANY)")
