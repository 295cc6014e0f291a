/* Decrypts blocks in batches on the pipeline, and releases what a version's rules accept. */
#ifndef RU_FORMAT_WHOLESALE_OPENER_H
#define RU_FORMAT_WHOLESALE_OPENER_H

#include "format/wholesale/block.h"
#include "par/pipeline.h"

/* One whose padding and label are right. */
typedef struct ru_valid_block {
    uint64_t index;
    ru_span ciphertext;
    ru_span payload;
    bool labelled_last;
} ru_valid_block;

typedef struct ru_opener ru_opener;

typedef struct ru_opener_rules {
    ru_rsa_hash hash;
    size_t size; /* of the version's structure, which starts with a ru_opener */
    /*
     * Sees each block in order. It narrows the payload to the user's data, which is whole payloads
     * except at the start and the end of the file, and sets `complete` at the last block.
     */
    rsautl_status (*accept)(ru_opener *opener, ru_valid_block *block, rsautl_error *err);
    void (*clear)(ru_opener *opener); /* may be NULL */
} ru_opener_rules;

struct ru_opener {
    rsautl_source source;
    ru_rsa *rsa;
    bool complete;

    /* The rest belongs to opener.c. */
    const ru_opener_rules *rules;
    ru_block_context context;
    ru_pipeline *pipeline;
    rsautl_source *in;
    uint64_t next_index;
    uint64_t due; /* when the unsubmitted batch stops waiting for more blocks */
    bool input_ended;
    uint64_t end;                      /* the offset in `in` after the last accepted block */
    uint64_t nonzero_end;              /* the offset after the last byte read that is not zero */
    bool stray_bytes;                  /* the input ended inside a block */
    uint8_t partial[RU_RSA_BLOCK_MAX]; /* the start of a block, left over from an early batch */
    size_t partial_length;
    void *lent;           /* the oldest batch, while its data is out */
    rsautl_error failure; /* held back until the good data before it is out */
};

/* Free it as a source. It can be read once it is started. */
RSAUTL_MUST_CHECK rsautl_status ru_opener_new(const ru_opener_rules *rules,
                                              const ru_wholesale_reading *reading,
                                              ru_opener **opener, rsautl_error *err);

/* With a `secret` the blocks of `in` count from 1 and have labels; with NULL, from 0 and none. */
RSAUTL_MUST_CHECK rsautl_status ru_opener_start(ru_opener *opener, const uint8_t *secret,
                                                rsautl_pool *pool, rsautl_source *in,
                                                rsautl_error *err);

#endif
