#include "archive/reader.h"

rsautl_status ru_archive_skip_zeros(rsautl_source *in, bool *ended, rsautl_error *err)
{
    ru_span input;
    size_t zeros;
    do {
        RU_TRY(ru_source_peek(in, 1, &input, err));
        zeros = 0;
        while (zeros < input.length && input.data[zeros] == 0) {
            zeros++;
        }
        ru_source_consume(in, zeros);
    } while (zeros > 0 && zeros == input.length);
    *ended = input.length == 0;
    return RSAUTL_OK;
}
