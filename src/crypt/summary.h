/* Describing a wholesale file; the OpenPGP layer describes its own. */
#ifndef RU_CRYPT_SUMMARY_H
#define RU_CRYPT_SUMMARY_H

#include "format/wholesale/wholesale.h"
#include "rsautl/format.h"

void ru_summarize_wholesale(rsautl_format format, const ru_key *key,
                            const ru_wholesale_facts *facts, rsautl_summary *summary);

#endif
