# What `cmake --install` gives: the program, the library with its header and CMake package, a man page and completions.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The library is shared and exports only its public header, so its users need none of its dependencies.
add_library(linkclash_library SHARED $<TARGET_OBJECTS:linkclash_audit> $<TARGET_OBJECTS:linkclash_report>)
target_link_libraries(linkclash_library PRIVATE linkclash_audit)
target_compile_features(linkclash_library INTERFACE cxx_std_17)
target_include_directories(linkclash_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(linkclash_library PROPERTIES OUTPUT_NAME linkclash EXPORT_NAME linkclash VERSION ${PROJECT_VERSION}
                                                   SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(APPLE)
  target_link_options(linkclash_library PRIVATE LINKER:-exported_symbol,__ZN9linkclash4scanE*
                                                LINKER:-exported_symbol,__ZN9linkclash7to_jsonE*)
else()
  target_link_options(linkclash_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
  # Clang leaves a sanitizer's runtime for the program to bring.
  if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize=)
    target_link_options(linkclash_library PRIVATE LINKER:-z,defs)
  endif()
endif()
set_target_properties(linkclash PROPERTIES EXPORT_NAME program)
install(TARGETS linkclash linkclash_library EXPORT linkclash)
install(FILES include/linkclash/linkclash.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/linkclash)
install(FILES LICENSE TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/linkclash)
install(EXPORT linkclash NAMESPACE linkclash:: FILE linkclashTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(linkclashConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/linkclashConfig.cmake cmake/LinkclashAddTest.cmake ${PROJECT_BINARY_DIR}/linkclashConfigVersion.cmake
        DESTINATION ${package_folder})

# The program writes its own man page and completions, so they always list the options that it has.
function(linkclash_generate kind file destination)
  set(output ${PROJECT_BINARY_DIR}/generated/${kind})
  add_custom_command(OUTPUT ${output} COMMAND linkclash generate ${kind} > ${output} DEPENDS linkclash)
  add_custom_target(linkclash_generate_${kind} ALL DEPENDS ${output})
  install(FILES ${output} DESTINATION ${destination} RENAME ${file})
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  linkclash_generate(man linkclash.1 ${CMAKE_INSTALL_MANDIR}/man1)
  linkclash_generate(bash linkclash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  linkclash_generate(zsh _linkclash ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  linkclash_generate(fish linkclash.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()
