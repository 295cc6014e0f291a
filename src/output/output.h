/* The kinds of output. Each gives its receiver all of the data or, as far as it can, none. */
#ifndef RU_OUTPUT_OUTPUT_H
#define RU_OUTPUT_OUTPUT_H

#include "base/error.h"
#include "rsautl/file.h"

/* The start of the message of a commit that failed after the file had got its name. */
#define RU_OUTPUT_IS_IN_PLACE "is in place, but "

typedef struct ru_output_ops {
    /* As the public calls. Either may be NULL. For `prepare` the sink has been finished. */
    rsautl_status (*copy_access)(rsautl_output *output, const char *model, rsautl_error *err);
    rsautl_status (*prepare)(rsautl_output *output, rsautl_error *err);
    /* As the public call, or NULL. */
    rsautl_status (*read_back)(rsautl_output *output, rsautl_source **source, rsautl_error *err);
    /* Makes the data count. The output has been prepared. */
    rsautl_status (*commit)(rsautl_output *output, rsautl_error *err);
    /* As rsautl_output_abandon. */
    bool (*abandon)(rsautl_output *output);
    /* Fails if the receiver has gone. It is NULL where that cannot happen. */
    rsautl_status (*check)(const void *output, rsautl_error *err);
    /* Discards data that was not committed, also when the output is only half set up. */
    void (*clear)(rsautl_output *output);
} ru_output_ops;

/* The first member of each kind's own structure. */
struct rsautl_output {
    const ru_output_ops *ops;
    rsautl_sink *sink;
    const char *name;        /* for errors */
    const char *hidden_path; /* or NULL */
    bool is_prepared;
};

/* A zeroed structure of `size` bytes that starts with an output, or NULL. The name is copied. */
void *ru_output_new(const ru_output_ops *ops, size_t size, const char *name);

/* The end of a constructor: hands `made` over if `status` is good, and else frees it. */
RSAUTL_MUST_CHECK rsautl_status ru_output_deliver(rsautl_output *made, rsautl_status status,
                                                  rsautl_output **output, rsautl_error *err);

#endif
