#include "format/pgp/key/ring.h"

#include <stdio.h>
#include <stdlib.h>

#include "format/pgp/key/cert.h"
#include "format/pgp/key/file.h"
#include "format/pgp/key/pkey.h"
#include "format/pgp/key/secret.h"

enum {
    DESCRIBED_USER_ID_MAX = 72
};

/* A file that was added. Keys and certificates point into it. */
typedef struct member {
    ru_buffer packets;
    ru_pgp_origin origin;
    struct member *next;
    char name[];
} member;

struct ru_pgp_ring {
    member *members;
    size_t key_packets;
    size_t count;
    ru_pgp_cert *certs[RU_PGP_KEYS_MAX];
    size_t stray_count;
    ru_span strays[RU_PGP_KEYS_MAX]; /* packets of revocations whose issuer has not been met */
};

rsautl_status ru_pgp_ring_new(ru_pgp_ring **ring, rsautl_error *err)
{
    *ring = calloc(1, sizeof **ring);
    return *ring != NULL ? RSAUTL_OK : RU_FAIL_MEMORY(err);
}

size_t ru_pgp_ring_count(const ru_pgp_ring *ring)
{
    return ring != NULL ? ring->count : 0;
}

ru_pgp_cert *ru_pgp_ring_cert(const ru_pgp_ring *ring, size_t index)
{
    return ring->certs[index];
}

ru_pgp_key *ru_pgp_ring_next_key(const ru_pgp_ring *ring, const ru_pgp_key *key)
{
    if (key != NULL && key->next != NULL) {
        return key->next;
    }
    const size_t index = key != NULL ? key->cert->index + 1 : 0;
    return index < ru_pgp_ring_count(ring) ? ring->certs[index]->primary : NULL;
}

ru_pgp_cert *ru_pgp_ring_issuer(const ru_pgp_ring *ring, const ru_pgp_signature *signature)
{
    for (size_t i = 0; i < ring->count; i++) {
        if (ru_pgp_may_be_issuer(ring->certs[i]->primary, signature)) {
            return ring->certs[i];
        }
    }
    return NULL;
}

/* What a file holds. Surveying it first means that a file that is refused adds nothing. */
typedef struct survey {
    size_t keys;
    bool has_supported;
    bool has_secret;
    bool has_stub;
    ru_pgp_key first;
} survey;

/* A revocation that does not follow its issuer's primary key, which `owner` is or is not. */
static bool is_stray(ru_pgp_tag tag, ru_span body, const ru_pgp_key *owner)
{
    ru_pgp_signature signature;
    return tag == RU_PGP_TAG_SIGNATURE && ru_pgp_signature_read(body, &signature) &&
           ru_pgp_revokes_a_key(&signature) &&
           (owner == NULL || !ru_pgp_may_be_issuer(owner, &signature));
}

static rsautl_status survey_packets(const ru_pgp_ring *ring, ru_span packets, survey *s,
                                    rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(packets);
    ru_pgp_tag tag;
    ru_span body;
    ru_pgp_key key;
    ru_pgp_key primary;
    size_t strays = ring->stray_count;
    while (ru_pgp_certificate_next(&in, &tag, &body)) {
        if (is_stray(tag, body, s->keys > 0 ? &primary : NULL) && ++strays > RU_PGP_KEYS_MAX) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "export only the keys that are needed",
                                "more than %d revocations stand apart from their keys",
                                RU_PGP_KEYS_MAX);
        }
        if (s->keys == 0 && !ru_pgp_tag_is_primary(tag) && tag != RU_PGP_TAG_SIGNATURE) {
            return RU_FAIL(err, RSAUTL_ERR_KEY, "does not start with an OpenPGP key");
        }
        if (!ru_pgp_tag_is_key(tag)) {
            continue;
        }
        if (ring->key_packets + ++s->keys > RU_PGP_KEYS_MAX) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "export only the keys that are needed",
                                "more than %d OpenPGP keys and subkeys", RU_PGP_KEYS_MAX);
        }
        RU_TRY(ru_pgp_key_read(tag, body, &key, err));
        if (ru_pgp_tag_is_primary(tag)) {
            primary = key;
            s->has_supported |= key.version == RU_PGP_KEY_VERSION;
        }
        if (s->keys == 1) {
            s->first = key;
        }
        s->has_secret |= ru_pgp_key_has_secret(&key);
        s->has_stub |= ru_pgp_key_secrecy(&key) == RU_PGP_SECRET_STUB;
    }
    return in.overrun ? RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "export the key again",
                                     "the OpenPGP key is cut off or damaged")
                      : RSAUTL_OK;
}

static rsautl_status admit(ru_pgp_ring *ring, ru_span packets, rsautl_key_part part,
                           rsautl_error *err)
{
    survey s = {0};
    RU_TRY(survey_packets(ring, packets, &s, err));
    if (s.keys == 0) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "a revocation certificate belongs in the same file as its key", "%s",
                            packets.length > 0 ? "is an OpenPGP signature, not a key"
                                               : "holds no OpenPGP key");
    }
    if (!s.has_supported) {
        return ru_pgp_key_check_supported(&s.first, err);
    }
    if (part == RSAUTL_KEY_PRIVATE && !s.has_secret) {
        return s.has_stub
                   ? RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "only gpg can use a key on a smart card",
                                  "holds only stubs of secret keys that are kept elsewhere")
                   : RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "gpg --export-secret-keys writes that",
                                  "is a public key, and a private key is needed");
    }
    ring->key_packets += s.keys;
    return RSAUTL_OK;
}

/*
 * Puts `key` at the end of the list at *link, unless it is there already: a certificate that is
 * met twice is merged, so that a secret or a revocation in either copy counts. A second secret
 * becomes a twin.
 */
static rsautl_status merge_key(ru_pgp_key **link, const ru_pgp_key *key, rsautl_error *err)
{
    while (*link != NULL && !ru_span_equal((*link)->body, key->body)) {
        link = &(*link)->next;
    }
    if (*link != NULL && ru_pgp_key_has_secret(*link) && ru_pgp_key_has_secret(key) &&
        ru_pgp_key_secrecy(*link) >= ru_pgp_key_secrecy(key)) {
        while (*link != NULL && !ru_span_equal((*link)->stored_secret, key->stored_secret)) {
            link = &(*link)->twin;
        }
    }
    if (*link == NULL) {
        *link = malloc(sizeof **link);
        if (*link == NULL) {
            return RU_FAIL_MEMORY(err);
        }
        **link = *key;
    } else if (ru_pgp_key_secrecy(key) > ru_pgp_key_secrecy(*link)) {
        (*link)->stored_secret = key->stored_secret;
        (*link)->origin = key->origin;
    }
    return RSAUTL_OK;
}

static rsautl_status merge_cert(ru_pgp_ring *ring, ru_pgp_key *primary, rsautl_error *err)
{
    size_t index = 0;
    while (index < ring->count &&
           !ru_span_equal(ring->certs[index]->primary->body, primary->body)) {
        index++;
    }
    const bool is_new = index == ring->count;
    ru_pgp_cert *cert = is_new ? calloc(1, sizeof *cert) : ring->certs[index];
    if (cert == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    primary->cert = cert;
    const rsautl_status status = merge_key(&cert->primary, primary, err);
    if (is_new && status != RSAUTL_OK) {
        free(cert);
    } else if (is_new) {
        cert->ring = ring;
        cert->index = index;
        cert->file = primary->origin.name;
        ring->certs[ring->count++] = cert;
    }
    return status;
}

static void describe_keys(const ru_pgp_cert *cert)
{
    const int shown = (int)ru_min(cert->user_id.length, DESCRIBED_USER_ID_MAX);
    for (ru_pgp_key *key = cert->primary; key != NULL; key = key->next) {
        if (key->description[0] != '\0') {
            continue;
        }
        snprintf(key->description, sizeof key->description, "%s %.16s%s%.*s%s", key->kind_name,
                 ru_pgp_hex(ru_pgp_key_id(key)).text, shown > 0 ? " (" : "", shown,
                 shown > 0 ? (const char *)cert->user_id.data : "", shown > 0 ? ")" : "");
    }
}

static rsautl_status note_copy(ru_pgp_cert *cert, ru_span packets, rsautl_error *err)
{
    ru_pgp_copy **link = &cert->copies;
    while (*link != NULL) {
        link = &(*link)->next;
    }
    *link = malloc(sizeof **link);
    if (*link == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    **link = (ru_pgp_copy){packets, NULL};
    describe_keys(cert);
    return RSAUTL_OK;
}

/* Takes one certificate off the front of `in`, with any revocations that stand before it. */
static rsautl_status add_cert(ru_pgp_ring *ring, const member *from, ru_cursor *in,
                              ru_pgp_cert **added, rsautl_error *err)
{
    ru_span packets = in->rest;
    ru_pgp_cert *cert = NULL;
    ru_cursor ahead = *in;
    ru_pgp_tag tag;
    ru_span body;
    for (; ru_pgp_certificate_next(&ahead, &tag, &body); *in = ahead) {
        if (cert != NULL && ru_pgp_tag_is_primary(tag)) {
            ahead = *in;
            break;
        }
        if (ru_pgp_tag_is_key(tag)) {
            ru_pgp_key key;
            RU_TRY(ru_pgp_key_read(tag, body, &key, err));
            key.origin = from->origin;
            key.cert = cert;
            packets = cert == NULL ? in->rest : packets;
            RU_TRY(cert == NULL ? merge_cert(ring, &key, err)
                                : merge_key(&cert->primary->next, &key, err));
            cert = key.cert;
        } else if (is_stray(tag, body, cert != NULL ? cert->primary : NULL)) {
            ring->strays[ring->stray_count++] =
                (ru_span){in->rest.data, in->rest.length - ahead.rest.length};
        } else if (cert != NULL && tag == RU_PGP_TAG_USER_ID && cert->user_id.length == 0) {
            cert->user_id = body;
        }
    }
    if (cert == NULL) {
        return RU_FAIL(err, RSAUTL_ERR_KEY, "does not start with an OpenPGP key");
    }
    *in = ahead;
    packets.length -= in->rest.length;
    *added = cert;
    return note_copy(cert, packets, err);
}

/* Gives each stray revocation to its issuer's certificate, if that is now in the ring. */
static rsautl_status place_strays(ru_pgp_ring *ring, rsautl_error *err)
{
    for (size_t i = ring->stray_count; i-- > 0;) {
        ru_cursor in = ru_cursor_over(ring->strays[i]);
        ru_pgp_tag tag;
        ru_span body;
        ru_pgp_signature signature;
        ru_pgp_cert *issuer =
            ru_pgp_certificate_next(&in, &tag, &body) && ru_pgp_signature_read(body, &signature)
                ? ru_pgp_ring_issuer(ring, &signature)
                : NULL;
        if (issuer != NULL) {
            RU_TRY(note_copy(issuer, ring->strays[i], err));
            ring->strays[i] = ring->strays[--ring->stray_count];
        }
    }
    return RSAUTL_OK;
}

/* Takes over `packets`. *last is the last certificate in them. */
static rsautl_status add_packets(ru_pgp_ring *ring, ru_buffer *packets, ru_pgp_origin origin,
                                 rsautl_key_part part, ru_pgp_cert **last, rsautl_error *err)
{
    RU_TRY(ru_buffer_check(packets, err));
    RU_TRY(admit(ring, ru_buffer_span(packets), part, err));
    const size_t name_size = strlen(origin.name) + 1;
    member *added = malloc(sizeof *added + name_size);
    if (added == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    added->packets = *packets;
    *packets = (ru_buffer){0};
    added->origin = (ru_pgp_origin){memcpy(added->name, origin.name, name_size), origin.ui};
    added->next = ring->members;
    ring->members = added;

    for (size_t i = 0; i < ring->count; i++) {
        ring->certs[i]->validated = false;
    }
    ru_cursor in = ru_cursor_over(ru_buffer_span(&added->packets));
    do {
        RU_TRY(add_cert(ring, added, &in, last, err));
    } while (in.rest.length > 0);
    return place_strays(ring, err);
}

rsautl_status ru_pgp_ring_add(ru_pgp_ring *ring, ru_span file, const char *name,
                              rsautl_key_part part, const rsautl_ui *ui, rsautl_error *err)
{
    ru_buffer packets = {0};
    ru_pgp_cert *last = NULL;
    rsautl_status status = ru_pgp_file_packets(file, name, ui, &packets, err);
    if (status == RSAUTL_OK) {
        status = add_packets(ring, &packets, (ru_pgp_origin){name, ui}, part, &last, err);
    }
    ru_buffer_free(&packets);
    return ru_about(name, status, err);
}

rsautl_status ru_pgp_ring_add_bare(ru_pgp_ring *ring, const ru_key *key, rsautl_error *err)
{
    ru_buffer body = {0};
    ru_buffer packets = {0};
    ru_pgp_cert *cert = NULL;
    rsautl_status status = ru_pgp_public_put(&body, key->pkey, RU_PGP_BARE_CREATED, err);
    if (status == RSAUTL_OK) {
        ru_pgp_packet_put(&packets, RU_PGP_TAG_PUBLIC_KEY, &body);
        status = add_packets(ring, &packets, (ru_pgp_origin){key->name, NULL}, RSAUTL_KEY_PUBLIC,
                             &cert, err);
    }
    if (status == RSAUTL_OK) {
        cert->is_bare = true;
        if (key->is_private) {
            status = ru_pgp_key_adopt(cert->primary, key->pkey, err);
        }
    }
    ru_buffer_free(&body);
    ru_buffer_free(&packets);
    return ru_about(key->name, status, err);
}

static void free_cert(ru_pgp_cert *cert)
{
    while (cert->primary != NULL) {
        ru_pgp_key *key = cert->primary;
        cert->primary = key->twin != NULL ? key->twin : key->next;
        if (key->twin != NULL) {
            key->twin->next = key->next;
        }
        ru_pgp_key_clear(key);
        free(key);
    }
    while (cert->copies != NULL) {
        ru_pgp_copy *copy = cert->copies;
        cert->copies = copy->next;
        free(copy);
    }
    free(cert);
}

void ru_pgp_ring_free(ru_pgp_ring *ring)
{
    if (ring == NULL) {
        return;
    }
    for (size_t i = 0; i < ring->count; i++) {
        free_cert(ring->certs[i]);
    }
    while (ring->members != NULL) {
        member *gone = ring->members;
        ring->members = gone->next;
        ru_buffer_free(&gone->packets);
        free(gone);
    }
    free(ring);
}
