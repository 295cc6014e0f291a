install(TARGETS rsautl)
install(DIRECTORY include/rsautl TYPE INCLUDE)
file(GLOB man_pages CONFIGURE_DEPENDS docs/man/*.1)
install(FILES ${man_pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
