set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
add_library(tools_common STATIC ${common_sources})
# This, and a program that links nothing else, sees only the library's public headers.
target_include_directories(tools_common PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tools_common PRIVATE OpenSSL::Crypto PkgConfig::RSAUTL_GCRYPT PkgConfig::RSAUTL_ZSTD
                                   INTERFACE $<LINK_ONLY:rsautl>)

# Builds and installs the program NAME from NAME.c, or from NAME/*.c, with any further libraries.
function(rsautl_add_program name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}.c ${name}/*.c)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE tools_common ${ARGN})
  install(TARGETS ${name} COMPONENT programs)
endfunction()

rsautl_add_program(rsaenc)
rsautl_add_program(rsaencmt)
rsautl_add_program(rsadec)
rsautl_add_program(rsadecmt)
rsautl_add_program(rsacheck)
rsautl_add_program(safeprime rsautl)
rsautl_add_program(rsarecrypt rsautl_archive)
rsautl_add_program(rsakey rsautl)

pkg_check_modules(GPGME REQUIRED IMPORTED_TARGET gpgme>=1.13)
rsautl_add_program(symbench rsautl PkgConfig::GPGME)
