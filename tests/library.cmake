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

# aids/released_program.c once more, with the headers of the first release.
add_library(released_program_object OBJECT aids/released_program.c)
target_include_directories(released_program_object PRIVATE fixtures/released-headers)
add_executable(released_program_on_old_headers $<TARGET_OBJECTS:released_program_object>)
target_link_libraries(released_program_on_old_headers PRIVATE rsautl)
