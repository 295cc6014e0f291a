/*
 * Recovery files: a checksum for each 4 KiB sector of a file, and parity from which bad sectors are
 * rebuilt. They need no key and work over any file. They guard against accidents, not attackers.
 * docs/formats.md defines them.
 */
#ifndef RSAUTL_RECOVERY_H
#define RSAUTL_RECOVERY_H

#include <stdbool.h>
#include <stdint.h>

#include "rsautl/pool.h"
#include "rsautl/stream.h"
#include "rsautl/ui.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The programs look for a file's recovery file under its name with this added. */
#define RSAUTL_RECOVERY_SUFFIX ".rec"

/* The size of a recovery file, in percent of a large file. The least is 1. */
#define RSAUTL_RECOVERY_PERCENT_DEFAULT 5
#define RSAUTL_RECOVERY_PERCENT_MAX 30

/*
 * Writes to `out` the recovery file of what is written to *sink. Finishing *sink ends that and
 * leaves `out` open; do not use `out` before then. A `percent` of 0 is the default. The sink holds
 * about `percent` + 2 MiB whatever the length, and with a pool 12 MiB more.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_recovery_sink(unsigned percent, rsautl_pool *pool,
                                                     rsautl_sink *out, rsautl_sink **sink,
                                                     rsautl_error *err);

/* The same for data on its way to the sink `data`, which gets all of it and stays open too. */
RSAUTL_MUST_CHECK rsautl_status rsautl_recovery_tee(unsigned percent, rsautl_sink *data,
                                                    rsautl_sink *out, rsautl_sink **sink,
                                                    rsautl_error *err);

/* A file together with a recovery file. A sector of either that cannot be read counts as damage. */
typedef struct rsautl_recovery rsautl_recovery;

/*
 * Opens both for reading. A NULL `path` is standard input. A pipe is first copied to an unnamed
 * file in $TMPDIR or /var/tmp. RSAUTL_ERR_DATA means that `recovery_path` is no recovery file, or
 * too damaged to show it; nothing of `path` has been read then.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_recovery_open(const char *path, const char *recovery_path,
                                                     rsautl_recovery **recovery, rsautl_error *err);

void rsautl_recovery_free(rsautl_recovery *recovery);

/* The length that the file has now. */
uint64_t rsautl_recovery_length(const rsautl_recovery *recovery);

/* The percentage that the recovery file was made with. */
unsigned rsautl_recovery_percent(const rsautl_recovery *recovery);

/*
 * Whether the recovery file was made for this file, however damaged that is now, and not for
 * another, such as an earlier one of the same name. Where it was not, the calls below mend nothing.
 */
bool rsautl_recovery_belongs(const rsautl_recovery *recovery);

/* Whether the path still leads to the file that was opened, so that nobody has replaced it. */
bool rsautl_recovery_in_place(const rsautl_recovery *recovery);

typedef enum rsautl_damage_kind {
    RSAUTL_DAMAGE_MENDABLE,  /* bad or missing, and rebuilt to match its checksums */
    RSAUTL_DAMAGE_LOST,      /* bad or missing, and beyond the parity */
    RSAUTL_DAMAGE_UNCHECKED, /* the recovery file has lost its checksums */
    RSAUTL_DAMAGE_SURPLUS    /* it follows the end that the file had */
} rsautl_damage_kind;

/* A run of whole sectors, or of what the file has of its last one. */
typedef struct rsautl_damage {
    rsautl_damage_kind kind;
    uint64_t offset;
    uint64_t length;
} rsautl_damage;

/* Zero is every field's default. */
typedef struct rsautl_scrub_options {
    /*
     * Writes the mendable sectors into the file, cuts off a surplus of zeros and syncs. No other
     * byte is touched, so a crash at any moment leaves the file no worse. Its times are kept.
     */
    bool repair;
    /* Lets a repair cut off any surplus. Otherwise such a file is refused as it is. */
    bool cut_surplus;
    void (*damage)(void *context, const rsautl_damage *damage); /* called in the order of offsets */
    rsautl_progress_fn progress;
    void *context;
} rsautl_scrub_options;

/* What a scrub found, before any repair. Both files were whole if the last five are zero. */
typedef struct rsautl_scrub_result {
    uint64_t recorded_length; /* as far as the recovery file still tells it */
    uint64_t length;
    bool recovery_damaged;
    uint64_t mendable; /* these count bytes */
    uint64_t lost;
    uint64_t unchecked;
    uint64_t surplus;
} rsautl_scrub_result;

/*
 * Reads both files through. Damage is no failure: *result has it. RSAUTL_ERR_DATA means that the
 * recovery file belongs to another file, or that a repair was refused because of a surplus.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_recovery_scrub(rsautl_recovery *recovery,
                                                      const rsautl_scrub_options *options,
                                                      rsautl_scrub_result *result,
                                                      rsautl_error *err);

typedef enum rsautl_mending {
    /* Only bytes that match their checksums, and RSAUTL_ERR_DATA where there are none. */
    RSAUTL_MEND_EXACTLY,
    /*
     * For a reader with checks of its own, such as decryption. What cannot be mended comes as it
     * is, or as zeros, and so does all of a file to which the recovery file does not belong.
     */
    RSAUTL_MEND_WHAT_CAN_BE
} rsautl_mending;

/*
 * The file as it was written, mended on the way and without any surplus. `ui`, which may be NULL,
 * is warned of the damage. The calls of rsautl/partial.h take the source too. Make no other use of
 * `recovery` until the source is freed.
 */
RSAUTL_MUST_CHECK rsautl_status rsautl_recovery_source(rsautl_recovery *recovery,
                                                       rsautl_mending mending, const rsautl_ui *ui,
                                                       rsautl_source **source, rsautl_error *err);

#ifdef __cplusplus
}
#endif

#endif
