# Language, warnings, hardening and sanitizers, for every target.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 OPENSSL_API_COMPAT=30000
                        OPENSSL_NO_DEPRECATED GCRYPT_NO_DEPRECATED)

set(c_flags
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wcast-qual -Wformat=2
    -Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla -Wwrite-strings -Wpointer-arith
    -Wdouble-promotion -Wimplicit-fallthrough -fstack-protector-strong -fstack-clash-protection
    -ffunction-sections -fdata-sections)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Texts in errors are cut to fit on purpose.
  list(APPEND c_flags -Wno-format-truncation -Wduplicated-cond -Wlogical-op)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    # The structures whose layout changed in gcc 11 never leave the library.
    list(APPEND c_flags -Wno-psabi)
  endif()
endif()
if(RSAUTL_STRICT)
  list(APPEND c_flags -Werror)
endif()
if(RSAUTL_SANITIZE)
  list(APPEND c_flags -fsanitize=${RSAUTL_SANITIZE} -fno-sanitize-recover=all
       -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${RSAUTL_SANITIZE})
elseif(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  list(APPEND c_flags -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")

include(CheckPIESupported)
check_pie_supported()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# A program loads only the libraries that it calls.
add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack,--as-needed,--gc-sections)

# For the inner loops of modular arithmetic, which the sanitizers would slow down twentyfold. They
# work on one thread's own arrays, so they keep only the checks on bounds and on arithmetic.
function(rsautl_sanitize_lightly)
  if(RSAUTL_SANITIZE)
    set(flags -fno-sanitize=thread,null,alignment,pointer-overflow,object-size
              -fno-sanitize-address-use-after-scope)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS ${flags})
  endif()
endfunction()
