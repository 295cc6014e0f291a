# The example in docs/library.md, which is compiled with the public headers alone.
set(page ${PROJECT_SOURCE_DIR}/docs/library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX REPLACE ".*\n```c\n([^`]*)```.*" "\\1" example "${text}")
file(CONFIGURE OUTPUT library_example.c CONTENT "@example@" @ONLY)

add_library(library_example_object OBJECT ${CMAKE_CURRENT_BINARY_DIR}/library_example.c)
target_include_directories(library_example_object PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_executable(library_example $<TARGET_OBJECTS:library_example_object>)
target_link_libraries(library_example PRIVATE rsautl)
