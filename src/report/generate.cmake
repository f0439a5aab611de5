set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/version.cpp PROPERTY COMPILE_DEFINITIONS
                                                                   LINKCLASH_VERSION="${PROJECT_VERSION}")
