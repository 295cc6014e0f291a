/* The signatures around a message's literal data, checked as it streams by. */
#ifndef RU_FORMAT_PGP_MESSAGE_SIGNATURES_H
#define RU_FORMAT_PGP_MESSAGE_SIGNATURES_H

#include "format/pgp/key/verify.h"
#include "format/pgp/message/body.h"
#include "format/pgp/message/limits.h"

/* A signature that claims to be by one of the required signers. */
typedef struct ru_pgp_candidate_signature {
    size_t ordinal; /* among the signatures that the message announces */
    ru_pgp_preamble preamble;
    EVP_MD_CTX *data; /* the hash of the data as it is stored */
    EVP_MD_CTX *text; /* for a text signature, the hash with CRLF line ends; else NULL */
    ru_buffer body;
} ru_pgp_candidate_signature;

/* Set the first three fields and zero the rest. */
typedef struct ru_pgp_signatures {
    const ru_pgp_ring *signers; /* NULL to check nothing but the packets' order */
    const rsautl_ui *ui;        /* for warnings */
    rsautl_summary *summary;    /* gets the signer; may be NULL */
    size_t announced;
    /* The one-pass packets whose signature is still to come, which is in reverse order. */
    size_t due[RU_PGP_SIGNATURES_MAX];
    size_t due_count;
    ru_pgp_candidate_signature candidates[RU_PGP_SIGNATURES_MAX];
    size_t candidate_count;
    rsautl_error rejection; /* why the last of the other signatures cannot count */
    ru_buffer metadata;     /* the literal packet's format, name and date */
    bool after_cr;          /* the data so far ends in a carriage return */
} ru_pgp_signatures;

/* Reads a one-pass packet or a signature that comes before the data. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_signatures_read_before(ru_pgp_signatures *all,
                                                              ru_pgp_body *body, rsautl_error *err);

/* At the start of the data: fails if there are signers, and no signature can turn out good. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_signatures_start(const ru_pgp_signatures *all,
                                                        rsautl_error *err);

/* Whether a signature that counts is a binary one, which allows no change of line ends. */
bool ru_pgp_signatures_binary(const ru_pgp_signatures *all);

RSAUTL_MUST_CHECK rsautl_status ru_pgp_signatures_hash(ru_pgp_signatures *all, ru_span data,
                                                       rsautl_error *err);

/* Reads the signature of the innermost one-pass packet that still lacks one. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_signatures_read_after(ru_pgp_signatures *all,
                                                             ru_pgp_body *body, rsautl_error *err);

/* At the end of the message: fails if there are signers, and no signature is good. */
RSAUTL_MUST_CHECK rsautl_status ru_pgp_signatures_verify(const ru_pgp_signatures *all,
                                                         const ru_pgp_audience *audience,
                                                         rsautl_error *err);

void ru_pgp_signatures_clear(ru_pgp_signatures *all);

#endif
