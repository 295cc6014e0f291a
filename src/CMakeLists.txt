set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB archive_sources CONFIGURE_DEPENDS archive/*.c staging/*.c crypt/recrypt*.c)
list(REMOVE_ITEM sources ${archive_sources})

add_library(rsautl STATIC ${sources})
add_library(rsautl::rsautl ALIAS rsautl)
rsautl_sanitize_lightly(modexp/avx2.c modexp/avx512.c)
# The programs and tests use the internal headers, and through them those of the dependencies.
# A user of the installed library sees neither.
set(dependencies OpenSSL::Crypto PkgConfig::RSAUTL_GCRYPT ZLIB::ZLIB BZip2::BZip2
                 PkgConfig::RSAUTL_ZSTD PkgConfig::RSAUTL_ISAL Threads::Threads m)
target_link_libraries(rsautl PRIVATE ${dependencies} INTERFACE "$<BUILD_INTERFACE:${dependencies}>")
target_include_directories(rsautl PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)

# What only rsarecrypt needs, so that nothing else depends on libarchive. It is not installed.
add_library(rsautl_archive STATIC ${archive_sources})
target_link_libraries(rsautl_archive PUBLIC rsautl PkgConfig::ARCHIVE PkgConfig::LZMA)

# A folder whose files need flags or tools of their own says so in a .cmake file.
file(GLOB_RECURSE extras CONFIGURE_DEPENDS *.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()
