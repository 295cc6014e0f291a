# Two components, which are also the two Debian packages: "programs" and "library". Nothing that
# is installed names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

install(DIRECTORY docs/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT programs
        FILES_MATCHING PATTERN *.1)
install(DIRECTORY completions/ DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        COMPONENT programs)
file(GLOB readme CONFIGURE_DEPENDS *.md)
install(FILES ${readme} TYPE DOC COMPONENT programs)
install(DIRECTORY docs TYPE DOC COMPONENT programs PATTERN man EXCLUDE)

install(TARGETS rsautl EXPORT rsautl-targets COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/rsautl TYPE INCLUDE COMPONENT library)

# The library is static, so a program must link the OpenSSL series that it was compiled for.
string(REGEX MATCH "^[0-9]+" openssl_major "${OPENSSL_VERSION}")
string(REGEX MATCH "^[0-9]+\\.[0-9]+" openssl_least "${OPENSSL_VERSION}")
math(EXPR openssl_beyond "${openssl_major} + 1")

set(pkgconfig_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_include ${pkgconfig_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/rsautl.pc.in rsautl.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/rsautl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT library)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rsautl)
configure_file(cmake/rsautl-config.cmake.in rsautl-config.cmake @ONLY)
write_basic_package_version_file(rsautl-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/rsautl-config.cmake
              ${PROJECT_BINARY_DIR}/rsautl-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)
install(EXPORT rsautl-targets NAMESPACE rsautl:: DESTINATION ${package_folder} COMPONENT library)
