# unit/NAME_test.c is a cmocka program and cli/NAME_test.sh a script; each is the test NAME of
# its folder. One that has the line "Runs under ThreadSanitizer." gets the label "threads".
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_link_libraries(test_support PUBLIC rsautl_archive PkgConfig::CMOCKA)

function(rsautl_add_test name source)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment BIN=${PROJECT_BINARY_DIR}/bin AIDS=${CMAKE_CURRENT_BINARY_DIR}
                  SANITIZE=${RSAUTL_SANITIZE})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
                                          TIMEOUT 900)
  file(STRINGS ${source} threaded REGEX "Runs under ThreadSanitizer")
  if(threaded)
    set_tests_properties(${name} PROPERTIES LABELS threads)
  endif()
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(target ${source} NAME_WE)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE test_support)
  string(REGEX REPLACE "_test$" "" name ${target})
  rsautl_add_test(unit/${name} ${source} ${target})
endforeach()

# aids/NAME.c is a program that scripts find in $AIDS, and aids/NAME_preload.c a library that they
# put in LD_PRELOAD.
file(GLOB aids CONFIGURE_DEPENDS aids/*.c)
foreach(source IN LISTS aids)
  get_filename_component(target ${source} NAME_WE)
  if(target MATCHES "_preload$")
    add_library(${target} MODULE ${source})
    set_target_properties(${target} PROPERTIES PREFIX "")
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  else()
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE test_support)
  endif()
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS cli/*_test.sh)
foreach(source IN LISTS scripts)
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "_test$" "" name ${name})
  rsautl_add_test(cli/${name} ${source} bash ${source})
endforeach()

file(GLOB extras CONFIGURE_DEPENDS *.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()
