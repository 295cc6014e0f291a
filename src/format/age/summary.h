/* What can be said of an age file without a key. */
#ifndef RU_FORMAT_AGE_SUMMARY_H
#define RU_FORMAT_AGE_SUMMARY_H

#include "format/age/header.h"
#include "rsautl/format.h"
#include "rsautl/ui.h"

/* How a passphrase is named among the recipients. */
#define RU_AGE_PASSPHRASE "a passphrase"

void ru_age_summarize(bool has_passphrase, bool armored, rsautl_summary *summary);

/* Names each stanza to `ui`. Only the SSH types show anything of their keys. */
void ru_age_note_recipients(const ru_age_header *header, const rsautl_ui *ui);

#endif
