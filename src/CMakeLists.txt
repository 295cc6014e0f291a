file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(rsautl STATIC ${sources})
set_target_properties(rsautl PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(rsautl PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(rsautl PRIVATE RU_VERSION="${PROJECT_VERSION}")
target_link_libraries(rsautl PUBLIC OpenSSL::Crypto PkgConfig::GCRYPT PkgConfig::ARCHIVE ZLIB::ZLIB
                                    BZip2::BZip2 Threads::Threads m)

# A folder whose files need flags or tools of their own says so in a .cmake file.
file(GLOB_RECURSE extras CONFIGURE_DEPENDS *.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()
