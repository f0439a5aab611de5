# What the wheel holds besides python/: the program in linkclash/bin, and its libraries in linkclash/lib.
set(bundle ${Python_EXECUTABLE} -m tools.bundle)

if(APPLE)
  set_target_properties(linkclash PROPERTIES INSTALL_RPATH @loader_path/../lib)
  target_link_options(linkclash PRIVATE -dead_strip)
else()
  foreach(library LIEF::LIEF yaml-cpp::yaml-cpp)
    get_target_property(original ${library} IMPORTED_LOCATION_RELEASE)
    get_target_property(soname ${library} IMPORTED_SONAME_RELEASE)
    set(copy ${PROJECT_BINARY_DIR}/${soname})
    execute_process(COMMAND ${bundle} detach ${original} ${copy} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                    COMMAND_ERROR_IS_FATAL ANY)
    set_target_properties(${library} PROPERTIES IMPORTED_LOCATION_RELEASE ${copy})
    list(APPEND detached ${copy})
  endforeach()
  target_link_options(linkclash PRIVATE -static-libstdc++ LINKER:--gc-sections,--as-needed)
endif()

install(TARGETS linkclash DESTINATION linkclash/bin)
install(CODE "set(command [[${bundle};bundle;${LINKCLASH_TOOLCHAIN}]] \"\${CMAKE_INSTALL_PREFIX}/linkclash/bin/linkclash\"
                          [[${SKBUILD_METADATA_DIR}/licenses;${detached}]])
              execute_process(COMMAND \${command} WORKING_DIRECTORY [[${PROJECT_SOURCE_DIR}]] COMMAND_ERROR_IS_FATAL ANY)")
