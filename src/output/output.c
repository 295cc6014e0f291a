#include "output/output.h"

#include <stdlib.h>

#include "stream/source.h"

void *ru_output_new(const ru_output_ops *ops, size_t size, const char *name)
{
    const size_t name_size = strlen(name) + 1;
    rsautl_output *output = calloc(1, size + name_size);
    if (output != NULL) {
        output->ops = ops;
        output->name = memcpy((char *)output + size, name, name_size);
    }
    return output;
}

rsautl_status ru_output_deliver(rsautl_output *made, rsautl_status status, rsautl_output **output,
                                rsautl_error *err)
{
    if (status == RSAUTL_OK) {
        *output = made;
    } else {
        rsautl_error_name(err, made->name);
        rsautl_output_free(made);
    }
    return status;
}

rsautl_sink *rsautl_output_sink(rsautl_output *output)
{
    return output->sink;
}

const char *rsautl_output_hidden_path(const rsautl_output *output)
{
    return output->hidden_path;
}

void rsautl_output_watch(const rsautl_output *output, rsautl_source *input)
{
    ru_source_check_while_waiting(input, output->ops->check, output);
}

rsautl_status rsautl_output_copy_access(rsautl_output *output, const char *model, rsautl_error *err)
{
    return output->ops->copy_access != NULL
               ? ru_about(output->name, output->ops->copy_access(output, model, err), err)
               : RSAUTL_OK;
}

rsautl_status rsautl_output_prepare(rsautl_output *output, rsautl_error *err)
{
    RU_TRY(ru_about(output->name, rsautl_sink_finish(output->sink, err), err));
    if (output->ops->prepare != NULL) {
        RU_TRY(ru_about(output->name, output->ops->prepare(output, err), err));
    }
    output->is_prepared = true;
    return RSAUTL_OK;
}

rsautl_status rsautl_output_read_back(rsautl_output *output, rsautl_source **source,
                                      rsautl_error *err)
{
    return output->is_prepared && output->ops->read_back != NULL
               ? output->ops->read_back(output, source, err)
               : RU_FAIL(err, RSAUTL_ERR_USAGE, "only a prepared file can be read back");
}

rsautl_status rsautl_output_commit(rsautl_output *output, rsautl_error *err)
{
    if (!output->is_prepared) {
        RU_TRY(rsautl_output_prepare(output, err));
    }
    /* A second commit then fails, as finishing a sink twice does. */
    output->is_prepared = false;
    return ru_about(output->name, output->ops->commit(output, err), err);
}

bool rsautl_output_abandon(rsautl_output *output)
{
    return output->ops->abandon(output);
}

void rsautl_output_free(rsautl_output *output)
{
    if (output != NULL) {
        rsautl_sink_free(output->sink);
        output->ops->clear(output);
        free(output);
    }
}
