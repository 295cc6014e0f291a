/* Stands in for libFuzzer under any compiler: runs a target once on each file named. */
#include <stdio.h>

#include "fuzz/fuzz.h"
#include "stream/fd.h"

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        fprintf(stderr, "%s\n", paths[i]);
        ru_buffer input = test_read_file(paths[i], RU_MIB);
        LLVMFuzzerTestOneInput(input.data, input.length);
        ru_buffer_free(&input);
    }
    return count > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
