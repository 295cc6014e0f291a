#include "check.h"

#include <stdio.h>

#include "common/blocking.h"
#include "common/compute.h"
#include "common/files.h"
#include "common/message.h"
#include "prime/check.h"
#include "prime/number.h"
#include "stream/source.h"

typedef struct report {
    const char *name;
    rsautl_pool *pool;
    size_t entries;
    size_t bad;
    size_t smallest; /* of the good parameters */
} report;

static void print_verdict(const ru_params *params, const ru_verdict *verdict)
{
    if (verdict->flaw != NULL) {
        printf("BAD: %s", verdict->flaw);
    } else if (verdict->safe) {
        printf("good: safe prime");
    } else {
        printf("good: prime with a subgroup of %zu bits", ru_number_bits(&params->group.q));
    }
    if (verdict->name != NULL) {
        printf(" (the prime of %s)", verdict->name);
    }
}

static rsautl_status judge(void *context, const ru_params *params, rsautl_error *err)
{
    report *self = context;
    ru_verdict verdict;
    RU_TRY(ru_params_check(params, self->pool, &verdict, err));
    const size_t bits = ru_number_bits(&params->group.p);
    self->entries++;
    if (verdict.flaw != NULL) {
        self->bad++;
    } else if (params->has_g) {
        self->smallest = ru_min(self->smallest, bits);
    }
    cli_put_escaped(stdout, self->name);
    if (params->line > 0) {
        printf(":%zu", params->line);
    }
    printf(": %s, %zu bits: ", params->form, bits);
    print_verdict(params, &verdict);
    putchar('\n');
    return cli_stdout_flush(err);
}

static rsautl_status judge_all(const request *asked, rsautl_source *source, ru_buffer *file,
                               report *self, rsautl_error *err)
{
    RU_TRY(ru_source_slurp(source, RU_PARAMS_FILE_MAX, file, err));
    RU_TRY(cli_pool_new(asked->threads, &self->pool, err));
    RU_TRY(ru_params_read(ru_buffer_span(file), judge, self, err));
    warn_if_small(self->name, self->smallest);
    if (self->bad > 0) {
        return RU_FAIL(err, RSAUTL_ERR_DATA, "%zu of %zu failed the check", self->bad,
                       self->entries);
    }
    return RSAUTL_OK;
}

rsautl_status check_file(const request *asked, rsautl_error *err)
{
    rsautl_source *source = NULL;
    RU_TRY(cli_input_open(asked->check, &source, err));
    ru_buffer file = {0};
    report self = {.name = cli_input_name(asked->check), .smallest = SIZE_MAX};
    const rsautl_status status = judge_all(asked, source, &file, &self, err);
    rsautl_pool_free(self.pool);
    ru_buffer_free(&file);
    rsautl_source_free(source);
    return ru_about(self.name, status, err);
}
