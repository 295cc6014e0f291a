/* A file's part of --report. */
#include <inttypes.h>

#include "common/json.h"
#include "rsacheck.h"

void report_file(FILE *json, const examination *file, const rsautl_error *err)
{
    static const char *const outcomes[] = {[OUTCOME_FAILED] = "failed",
                                           [OUTCOME_WHOLE] = "whole",
                                           [OUTCOME_UNPROTECTED] = "unprotected",
                                           [OUTCOME_DESCRIBED] = "described",
                                           [OUTCOME_CREATED] = "created",
                                           [OUTCOME_MENDED] = "mended",
                                           [OUTCOME_MENDABLE] = "mendable",
                                           [OUTCOME_DAMAGED] = "damaged",
                                           [OUTCOME_STALE] = "stale"};
    static const char *const kinds[] = {[RSAUTL_DAMAGE_MENDABLE] = "mendable",
                                        [RSAUTL_DAMAGE_LOST] = "lost",
                                        [RSAUTL_DAMAGE_UNCHECKED] = "unchecked",
                                        [RSAUTL_DAMAGE_SURPLUS] = "surplus"};
    fputs("{\"name\": ", json);
    cli_json_string(json, file->name);
    cli_json_member(json, "state", outcomes[file->outcome]);
    cli_json_member(json, "error", err != NULL ? err->message : NULL);
    fprintf(json, ", \"recovery_damaged\": %s, \"damage\": [",
            file->found.recovery_damaged ? "true" : "false");
    for (uint64_t i = 0; i < file->run_count && i < RUNS_KEPT; i++) {
        const rsautl_damage *run = &file->runs[i];
        fprintf(json, "%s{\"offset\": %" PRIu64 ", \"length\": %" PRIu64 ", \"kind\": \"%s\"}",
                i > 0 ? ", " : "", run->offset, run->length, kinds[run->kind]);
    }
    fputs("]}", json);
}
