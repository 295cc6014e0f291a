cmake_minimum_required(VERSION 3.18)
file(STRINGS include/rsautl/version.h version REGEX "define RSAUTL_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(rsautl VERSION ${version} LANGUAGES C
        DESCRIPTION "Fast RSA and OpenPGP encryption for backups")

option(RSAUTL_TESTS "Build the tests" ON)
option(RSAUTL_STRICT "Treat warnings as errors" OFF)
set(RSAUTL_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(GNUInstallDirs)
include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(src)
add_subdirectory(tools)
if(RSAUTL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
