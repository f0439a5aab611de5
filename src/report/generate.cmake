set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/version.cpp PROPERTY COMPILE_DEFINITIONS
                                                                   LINKCLASH_VERSION="${PROJECT_VERSION}")

# Joins the files of html/ into one page, and embeds it.
set(html ${CMAKE_CURRENT_LIST_DIR}/html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${html}/page.html ${html}/page.css ${html}/page.js)
file(READ ${html}/page.css style)
file(READ ${html}/page.js script)
file(READ ${html}/page.html page)
string(CONFIGURE "${page}" page @ONLY)
configure_file(${html}/page.cpp.in generated/html_page.cpp @ONLY)
list(APPEND sources ${PROJECT_BINARY_DIR}/generated/html_page.cpp)
