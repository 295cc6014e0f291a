/*
 * Files of age and SSH keys: lines of recipients, identities and SSH public keys, an OpenSSH
 * private key, or any of that in an age file under a passphrase.
 */
#ifndef RU_FORMAT_AGE_KEY_FILE_H
#define RU_FORMAT_AGE_KEY_FILE_H

#include "format/age/header.h"
#include "key/set.h"

#define RU_AGE_FILE_KEYS_MAX RU_AGE_STANZAS_MAX

extern const ru_key_loader ru_age_key_loader;

#endif
