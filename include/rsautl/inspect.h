/* What an encrypted file shows to someone who has no key. */
#ifndef RSAUTL_INSPECT_H
#define RSAUTL_INSPECT_H

#include "rsautl/format.h"
#include "rsautl/stream.h"
#include "rsautl/ui.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rsautl_inspection {
    RSAUTL_INSPECT_START, /* reads only the header */
    /*
     * Follows the framing to the end. That finds most files that are cut off or have bytes added,
     * but no damage to the ciphertext itself.
     */
    RSAUTL_INSPECT_ALL
} rsautl_inspection;

/*
 * Fills in the format and the method of *summary, and names each recipient to `ui`, which may be
 * NULL. Only the outermost layer shows. After a failure the format is RSAUTL_FORMAT_AUTO unless it
 * had been recognised. Wholesale version 1 has no mark, so any random bytes of a fitting length
 * pass for it.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_inspect(rsautl_source *in, rsautl_inspection how,
                                               const rsautl_ui *ui, rsautl_summary *summary,
                                               rsautl_error *err);

#ifdef __cplusplus
}
#endif

#endif
