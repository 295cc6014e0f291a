#include "archive/reader.h"

size_t ru_archive_leading_zeros(ru_span bytes)
{
    size_t count = 0;
    while (count < bytes.length && bytes.data[count] == 0) {
        count++;
    }
    return count;
}

rsautl_status ru_archive_skip_zeros(rsautl_source *in, bool *ended, rsautl_error *err)
{
    ru_span input;
    size_t zeros;
    do {
        RU_TRY(ru_source_peek(in, 1, &input, err));
        zeros = ru_archive_leading_zeros(input);
        ru_source_consume(in, zeros);
    } while (zeros > 0 && zeros == input.length);
    *ended = input.length == 0;
    return RSAUTL_OK;
}
