# These use parts of symbench, which is a program and no library.
set(symbench ${PROJECT_SOURCE_DIR}/tools/symbench)
set(parts miniature.c sample.c scatter.c stats.c svg.c verdict.c workload.c)
list(TRANSFORM parts PREPEND ${symbench}/)
add_library(symbench_parts STATIC ${parts})
target_link_libraries(symbench_parts PUBLIC tools_common rsautl)
foreach(program symbench_test symbench_sample_test bare_cipher scatter)
  target_link_libraries(${program} PRIVATE symbench_parts)
endforeach()
