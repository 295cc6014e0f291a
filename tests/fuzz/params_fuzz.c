/* Parameter files: moduli lines, bare numbers, PEM and DER. */
#include "fuzz/fuzz.h"
#include "prime/number.h"
#include "prime/params.h"

static void put_number(ru_buffer *out, const rsautl_number *number)
{
    require(number->length <= sizeof number->bytes);
    require(number->length == 0 || number->bytes[0] != 0);
    ru_buffer_put_be(out, number->length, 2);
    ru_buffer_put(out, number->bytes, number->length);
}

static rsautl_status note(void *entries, const ru_params *params, rsautl_error *error)
{
    require(params->form != NULL);
    ru_buffer_put_be(entries, params->line, 4);
    ru_buffer_put_be(entries, params->flaw != NULL, 1);
    put_number(entries, &params->group.p);
    put_number(entries, &params->group.q);
    put_number(entries, &params->group.g);
    return ru_buffer_check(entries, error);
}

static ru_buffer entries_of(ru_span file)
{
    ru_buffer entries = {0};
    /* A file gives all of its entries or none. */
    const bool good = fuzz_passed(ru_params_read(file, note, &entries, &err), FUZZ_DATA);
    require(good == (entries.length > 0));
    return entries;
}

static bool is_plain_text(ru_span file)
{
    for (size_t i = 0; i < file.length; i++) {
        if (file.data[i] > '~' || (file.data[i] < ' ' && file.data[i] != '\n')) {
            return false;
        }
    }
    return true;
}

static ru_buffer as_saved_on_windows(ru_span text)
{
    ru_buffer saved = {0};
    ru_buffer_put_span(&saved, RU_SPAN_LITERAL("\xEF\xBB\xBF"));
    for (size_t i = 0; i < text.length; i++) {
        ru_buffer_put(&saved, "\r", text.data[i] == '\n');
        ru_buffer_put(&saved, text.data + i, 1);
    }
    return saved;
}

void fuzz_one(ru_span input)
{
    ru_buffer entries = entries_of(input);
    if (is_plain_text(input)) {
        ru_buffer saved = as_saved_on_windows(input);
        ru_buffer again = entries_of(ru_buffer_span(&saved));
        test_assert_same(ru_buffer_span(&again), ru_buffer_span(&entries));
        ru_buffer_free(&saved);
        ru_buffer_free(&again);
    }
    ru_buffer_free(&entries);
}
