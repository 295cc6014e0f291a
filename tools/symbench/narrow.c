#include "symbench/narrow.h"

#include "cipher/cipher.h"
#include "common/values.h"

static rsautl_status take_choice(void *field, const char *item, rsautl_error *err)
{
    bench_choice *choice = field;
    size_t index = 0;
    RU_TRY(cli_parse_choice(item, choice->names, bench_count_names(choice->names), &index, err));
    choice->chosen |= UINT64_C(1) << index;
    return RSAUTL_OK;
}

rsautl_status bench_set_choice(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_items(text, take_choice, field, err);
}

static rsautl_status take_cipher(void *field, const char *item, rsautl_error *err)
{
    const ru_cipher_info *info = ru_cipher_by_name(item);
    return take_choice(field, info != NULL ? info->name : item, err);
}

rsautl_status bench_set_cipher(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_items(text, take_cipher, field, err);
}

const char *const *bench_pgp_cipher_names(void)
{
    static const char *names[RSAUTL_CIPHER_CAMELLIA256 + 1];
    for (size_t i = 0; ru_cipher_at(i) != NULL; i++) {
        names[i] = ru_cipher_at(i)->name;
    }
    return names;
}

const char *const *bench_backend_names(void)
{
    static const char *names[16];
    for (rsautl_backend backend = 0; backend + 1 < RU_COUNT(names); backend++) {
        names[backend] = rsautl_backend_name(backend);
    }
    return names;
}

bool bench_numbers_has(const bench_numbers *numbers, uint64_t value)
{
    for (size_t i = 0; i < numbers->count; i++) {
        if (numbers->values[i] == value) {
            return true;
        }
    }
    return false;
}

static rsautl_status take_number(void *field, const char *item, rsautl_error *err)
{
    bench_numbers *numbers = field;
    uint64_t value = 0;
    RU_TRY(numbers->max >= RU_MIB
               ? cli_parse_size(item, numbers->min, numbers->max, &value, err)
               : cli_parse_number(item, numbers->min, numbers->max, &value, err));
    numbers->count = numbers->given ? numbers->count : 0;
    numbers->given = true;
    if (bench_numbers_has(numbers, value)) {
        return RSAUTL_OK;
    }
    if (numbers->count == RU_COUNT(numbers->values)) {
        return CLI_FAIL_USAGE(err, "at most %zu values can be given", numbers->count);
    }
    numbers->values[numbers->count++] = (size_t)value;
    return RSAUTL_OK;
}

rsautl_status bench_set_numbers(void *field, const char *text, rsautl_error *err)
{
    return cli_parse_items(text, take_number, field, err);
}

bench_numbers bench_thread_counts(const bench *b, const bench_numbers *given, size_t fewest)
{
    const bench_numbers usual = {.values = {fewest, b->threads},
                                 .count = fewest < b->threads ? 2 : 1};
    return given->given ? *given : usual;
}
