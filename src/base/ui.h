/* Calling the user's callbacks. `ui` may be NULL. */
#ifndef RU_BASE_UI_H
#define RU_BASE_UI_H

#include "base/bytes.h"
#include "base/error.h"
#include "rsautl/ui.h"

RU_PRINTF(3) void ru_warn(const rsautl_ui *ui, const char *subject, const char *format, ...);

void ru_note_recipient(const rsautl_ui *ui, const char *description);

/* Sets *opened if the passphrase is the right one. A wrong one is no error. */
typedef rsautl_status (*ru_unlock_fn)(void *context, ru_span passphrase, bool *opened,
                                      rsautl_error *err);

/*
 * Tries each passphrase that `ui` has for the file `subject`, and gives RSAUTL_ERR_KEY when none
 * opens it. NULL stands for the message being read, which the caller names in errors.
 */
RSAUTL_MUST_CHECK rsautl_status ru_unlock(const rsautl_ui *ui, const char *subject,
                                          ru_unlock_fn unlock, void *context, rsautl_error *err);

#endif
