# These use parts of symbench, which is a program and no library.
set(symbench ${PROJECT_SOURCE_DIR}/tools/symbench)
add_library(symbench_parts STATIC ${symbench}/stats.c ${symbench}/miniature.c ${symbench}/workload.c)
target_link_libraries(symbench_parts PUBLIC tools_common rsautl)
target_link_libraries(symbench_test PRIVATE symbench_parts)
target_link_libraries(bare_cipher PRIVATE symbench_parts)
