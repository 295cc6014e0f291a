#include "crypt/summary.h"

#include <inttypes.h>
#include <stdio.h>

void ru_summarize_wholesale(rsautl_format format, const ru_key *key,
                            const ru_wholesale_facts *facts, rsautl_summary *summary)
{
    summary->format = format;
    summary->backend = facts->backend;
    snprintf(summary->method, sizeof summary->method, "RSA-OAEP, %s%s%s",
             format == RSAUTL_FORMAT_RSA1 ? "SHA-1" : "SHA-256", facts->compressed ? ", zlib" : "",
             facts->is_signed ? ", signed" : "");
    snprintf(summary->key, sizeof summary->key, "rsa%zu %016" PRIx64 " (%s)", key->bits,
             ru_load_be(key->digest, 8), key->name);
}
