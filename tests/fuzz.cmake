# fuzz/NAME_fuzz.c is a target for libFuzzer (fuzz/run.sh). In other builds it gets a plain main,
# and the test fuzz/NAME runs it on fuzz/corpus/NAME.tar.gz.
add_library(fuzz_support OBJECT fuzz/fuzz.c fuzz/shortcuts.c)
target_link_libraries(fuzz_support PUBLIC test_support)
target_link_options(fuzz_support INTERFACE
                    LINKER:--wrap=ru_pgp_s2k_derive,--wrap=ru_pgp_signature_check)
if(RSAUTL_SANITIZE MATCHES "fuzzer-no-link")
  target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer)
  # The arithmetic takes one path whatever the input, and tracing it would cost most of the time.
  file(GLOB arithmetic ${PROJECT_SOURCE_DIR}/src/modexp/*.c)
  set_property(SOURCE ${arithmetic} TARGET_DIRECTORY rsautl APPEND
               PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
else()
  target_sources(fuzz_support PRIVATE fuzz/replay.c)
endif()
