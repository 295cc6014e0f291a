#include "format/pgp/key/ring.h"

#include <stdio.h>
#include <stdlib.h>

#include "format/pgp/key/key_packet.h"
#include "format/pgp/key/secret.h"

#define DESCRIBED_USER_ID_MAX 72

/*
 * A key packet or a separate revocation in a file. It has room for all that the ring needs, so that
 * linking it in cannot fail.
 */
typedef struct entry {
    ru_pgp_tag tag;
    ru_pgp_key key;
    ru_pgp_cert cert; /* of a primary key; used unless the ring has that certificate already */
    ru_pgp_copy copy; /* the packets of that certificate, or the revocation */
    ru_span issuer;   /* of the revocation */
    bool is_linked;
} entry;

/* A file that was added. Keys and certificates point into it. */
typedef struct key_file {
    ru_buffer packets;
    ru_buffer entries;
    ru_pgp_origin origin;
    struct key_file *next;
    char name[];
} key_file;

typedef struct totals {
    size_t keys;
    size_t strays; /* revocations that do not follow their issuer's primary key */
} totals;

struct ru_pgp_ring {
    key_file *files;
    totals totals;
    ru_pgp_cert *certs;
    size_t count;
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
    ru_pgp_cert *cert = ring->certs;
    while (index-- > 0) {
        cert = cert->next;
    }
    return cert;
}

ru_pgp_key *ru_pgp_ring_next_key(const ru_pgp_ring *ring, const ru_pgp_key *key)
{
    if (key != NULL && key->next != NULL) {
        return key->next;
    }
    const ru_pgp_cert *cert = key != NULL ? key->cert->next : ring != NULL ? ring->certs : NULL;
    return cert != NULL ? cert->primary : NULL;
}

/* NULL past the last one. */
static entry *entry_at(const key_file *file, size_t index)
{
    entry *entries = (void *)file->entries.data;
    return index < file->entries.length / sizeof *entries ? &entries[index] : NULL;
}

/* Makes the file's entries. The ring is not touched, so a file that is refused adds nothing. */
static rsautl_status parse(key_file *file, totals *sum, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(ru_buffer_span(&file->packets));
    size_t primary = SIZE_MAX;
    ru_pgp_tag tag;
    ru_span body;
    for (ru_span rest = in.rest; ru_pgp_certificate_next(&in, &tag, &body); rest = in.rest) {
        const ru_span packet = {rest.data, rest.length - in.rest.length};
        entry *owner = ru_pgp_tag_is_primary(tag) ? NULL : entry_at(file, primary);
        ru_pgp_signature signature = {0};
        const bool is_stray =
            tag == RU_PGP_TAG_SIGNATURE && ru_pgp_signature_read(body, &signature) &&
            ru_pgp_revokes_a_key(&signature) &&
            (owner == NULL || !ru_pgp_may_be_issuer(&owner->key, signature.issuer));
        if (owner != NULL) {
            owner->copy.packets.length += packet.length;
            if (tag == RU_PGP_TAG_USER_ID && owner->cert.user_id.length == 0) {
                owner->cert.user_id = body;
            }
        } else if (ru_pgp_tag_is_primary(tag)) {
            primary = file->entries.length / sizeof(entry);
        } else if (tag != RU_PGP_TAG_SIGNATURE) {
            return RU_FAIL(err, RSAUTL_ERR_KEY, "does not start with an OpenPGP key");
        }
        if (!is_stray && !ru_pgp_tag_is_key(tag)) {
            continue;
        }
        if (++*(is_stray ? &sum->strays : &sum->keys) > RU_PGP_KEYS_MAX) {
            return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "export only the keys that are needed",
                                "more than %d %s", RU_PGP_KEYS_MAX,
                                is_stray ? "revocations stand apart from their keys"
                                         : "OpenPGP keys and subkeys");
        }
        entry added = {.tag = tag, .copy = {packet, NULL}, .issuer = signature.issuer};
        RU_TRY(is_stray ? RSAUTL_OK : ru_pgp_key_read(tag, body, &added.key, err));
        added.key.origin = file->origin;
        ru_buffer_put(&file->entries, &added, sizeof added);
        RU_TRY(ru_buffer_check(&file->entries, err));
    }
    if (in.overrun) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "export the key again",
                            "the OpenPGP key is cut off or damaged");
    }
    if (primary == SIZE_MAX) {
        return RU_FAIL_HINT(err, RSAUTL_ERR_KEY,
                            "a revocation certificate belongs in the same file as its key", "%s",
                            file->packets.length > 0 ? "is an OpenPGP signature, not a key"
                                                     : "holds no OpenPGP key");
    }
    return RSAUTL_OK;
}

static rsautl_status check_usable(const key_file *file, rsautl_key_part part, rsautl_error *err)
{
    const ru_pgp_key *primary = NULL; /* one of a version that we read, if there is any */
    ru_pgp_secrecy best = RU_PGP_SECRET_ABSENT;
    const entry *e = NULL;
    for (size_t i = 0; (e = entry_at(file, i)) != NULL; i++) {
        if (ru_pgp_tag_is_primary(e->tag) &&
            (primary == NULL || ru_pgp_key_has_known_version(&e->key))) {
            primary = &e->key;
        }
        best = (ru_pgp_secrecy)ru_max(best, ru_pgp_key_secrecy(&e->key));
    }
    if (primary != NULL && !ru_pgp_key_has_known_version(primary)) {
        return ru_pgp_key_check_supported(primary, err);
    }
    if (part != RSAUTL_KEY_PRIVATE || best >= RU_PGP_SECRET_LOCKED) {
        return RSAUTL_OK;
    }
    return best == RU_PGP_SECRET_STUB
               ? RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "only gpg can use a key on a smart card",
                              "holds only stubs of secret keys that are kept elsewhere")
               : RU_FAIL_HINT(err, RSAUTL_ERR_KEY, "gpg --export-secret-keys writes that",
                              "is a public key, and a private key is needed");
}

/*
 * Puts `key` at the end of its certificate's keys, unless it is there already. Then the secret that
 * is easier to use counts, and a second one becomes a twin.
 */
static void link_key(ru_pgp_cert *cert, ru_pgp_key **link, ru_pgp_key *key)
{
    const int shown = (int)ru_min(cert->user_id.length, DESCRIBED_USER_ID_MAX);
    snprintf(key->description, sizeof key->description, "%s %.16s%s%.*s%s", key->kind_name,
             ru_pgp_hex(ru_pgp_key_id(key)).text, shown > 0 ? " (" : "", shown,
             shown > 0 ? (const char *)cert->user_id.data : "", shown > 0 ? ")" : "");
    key->cert = cert;
    while (*link != NULL && !ru_span_equal((*link)->body, key->body)) {
        link = &(*link)->next;
    }
    if (*link != NULL && ru_pgp_key_secrecy(key) > ru_pgp_key_secrecy(*link)) {
        (*link)->stored_secret = key->stored_secret;
        (*link)->origin = key->origin;
    }
    while (*link != NULL && ru_pgp_key_has_secret(key) &&
           !ru_span_equal((*link)->stored_secret, key->stored_secret)) {
        link = &(*link)->twin;
    }
    if (*link == NULL) {
        *link = key;
    }
}

static void link_copy(ru_pgp_cert *cert, entry *e)
{
    ru_pgp_copy **link = &cert->copies;
    while (*link != NULL) {
        link = &(*link)->next;
    }
    *link = &e->copy;
    e->is_linked = true;
}

/* A certificate that is met twice is merged, so that a secret or a revocation in either counts. */
static ru_pgp_cert *link_cert(ru_pgp_ring *ring, entry *e)
{
    ru_pgp_cert **link = &ring->certs;
    while (*link != NULL && !ru_span_equal((*link)->primary->body, e->key.body)) {
        link = &(*link)->next;
    }
    if (*link == NULL) {
        *link = &e->cert;
        e->cert.first = ring->certs;
        e->cert.file = e->key.origin.name;
        ring->count++;
    }
    link_key(*link, &(*link)->primary, &e->key);
    link_copy(*link, e);
    return *link;
}

/* Returns the file's last certificate. A stray revocation's issuer may come in any later file. */
static ru_pgp_cert *link_file(ru_pgp_ring *ring, key_file *file)
{
    ru_pgp_cert *cert = NULL;
    entry *e = NULL;
    for (size_t i = 0; (e = entry_at(file, i)) != NULL; i++) {
        if (ru_pgp_tag_is_primary(e->tag)) {
            cert = link_cert(ring, e);
        } else if (cert != NULL && ru_pgp_tag_is_key(e->tag)) {
            link_key(cert, &cert->primary->next, &e->key);
        }
    }
    file->next = ring->files;
    for (ring->files = file; file != NULL; file = file->next) {
        for (size_t i = 0; (e = entry_at(file, i)) != NULL; i++) {
            const bool waits = e->tag == RU_PGP_TAG_SIGNATURE && !e->is_linked;
            ru_pgp_cert *issuer = waits ? ru_pgp_cert_issuer(ring->certs, e->issuer) : NULL;
            if (issuer != NULL) {
                link_copy(issuer, e);
            }
        }
    }
    for (ru_pgp_cert *each = ring->certs; each != NULL; each = each->next) {
        each->validated = false;
    }
    return cert;
}

static void free_file(key_file *file)
{
    entry *e = NULL;
    for (size_t i = 0; (e = entry_at(file, i)) != NULL; i++) {
        ru_pgp_key_clear(&e->key);
    }
    ru_buffer_free(&file->entries);
    ru_buffer_free(&file->packets);
    free(file);
}

/* Takes over `packets`. *last is the last certificate in them. */
static rsautl_status add_packets(ru_pgp_ring *ring, ru_buffer *packets, ru_pgp_origin origin,
                                 rsautl_key_part part, ru_pgp_cert **last, rsautl_error *err)
{
    RU_TRY(ru_buffer_check(packets, err));
    const size_t name_size = strlen(origin.name) + 1;
    key_file *file = calloc(1, sizeof *file + name_size);
    if (file == NULL) {
        return RU_FAIL_MEMORY(err);
    }
    file->packets = *packets;
    *packets = (ru_buffer){0};
    file->origin = (ru_pgp_origin){memcpy(file->name, origin.name, name_size), origin.ui};
    totals sum = ring->totals;
    rsautl_status status = parse(file, &sum, err);
    if (status == RSAUTL_OK) {
        status = check_usable(file, part, err);
    }
    if (status != RSAUTL_OK) {
        free_file(file);
        return status;
    }
    ring->totals = sum;
    *last = link_file(ring, file);
    return RSAUTL_OK;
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
    ru_pgp_material material = {0};
    ru_pgp_algorithm algorithm;
    ru_buffer body = {0};
    ru_buffer packets = {0};
    ru_pgp_cert *cert = NULL;
    rsautl_status status = ru_pgp_material_of(key, 4, false, &algorithm, &material, err);
    if (status == RSAUTL_OK) {
        ru_pgp_key_put(&body, 4, RU_PGP_BARE_CREATED, algorithm, &material);
        ru_pgp_packet_put(&packets, RU_PGP_TAG_PUBLIC_KEY, &body);
        status = add_packets(ring, &packets, (ru_pgp_origin){key->name, NULL}, RSAUTL_KEY_PUBLIC,
                             &cert, err);
    }
    if (cert != NULL) {
        cert->is_bare = true;
        if (key->is_private) {
            status = ru_pgp_key_adopt(cert->primary, key->pkey, err);
        }
    }
    ru_pgp_material_clear(&material);
    ru_buffer_free(&body);
    ru_buffer_free(&packets);
    return ru_about(key->name, status, err);
}

static rsautl_status put_public(ru_buffer *out, ru_span packets, rsautl_error *err)
{
    ru_cursor in = ru_cursor_over(packets);
    ru_pgp_tag tag;
    ru_span body;
    while (ru_pgp_certificate_next(&in, &tag, &body)) {
        if (ru_pgp_tag_is_key(tag)) {
            ru_pgp_key key;
            RU_TRY(ru_pgp_key_read(tag, body, &key, err));
            if (!key.body_is_public) {
                return ru_pgp_key_check_supported(&key, err);
            }
            tag = ru_pgp_tag_is_primary(tag) ? RU_PGP_TAG_PUBLIC_KEY : RU_PGP_TAG_PUBLIC_SUBKEY;
            ru_pgp_packet_put_span(out, tag, key.body);
        } else if (ru_pgp_tag_is_of_certificate(tag)) {
            ru_pgp_packet_put_span(out, tag, body);
        }
    }
    return ru_buffer_check(out, err);
}

rsautl_status ru_pgp_ring_put_public(ru_buffer *out, const ru_pgp_ring *ring, rsautl_error *err)
{
    for (const ru_pgp_cert *cert = ring->certs; cert != NULL; cert = cert->next) {
        for (const ru_pgp_copy *copy = cert->copies; copy != NULL; copy = copy->next) {
            RU_TRY(ru_about(cert->file, put_public(out, copy->packets, err), err));
        }
    }
    return RSAUTL_OK;
}

void ru_pgp_ring_free(ru_pgp_ring *ring)
{
    while (ring != NULL && ring->files != NULL) {
        key_file *gone = ring->files;
        ring->files = gone->next;
        free_file(gone);
    }
    free(ring);
}
