/* The jobs of rsarecrypt. Each but the last takes a session that has been started. */
#ifndef RSARECRYPT_JOBS_H
#define RSARECRYPT_JOBS_H

#include "session.h"

/* Encrypts the whole content to -o, or to standard output. */
RSAUTL_MUST_CHECK rsautl_status recrypt_whole(session *self, rsautl_error *err);

/* Encrypts each file of an archive into the folder of -d. All of them appear there, or none. */
RSAUTL_MUST_CHECK rsautl_status recrypt_members(session *self, rsautl_error *err);

/* Verifies an archive, and then prints its members. */
RSAUTL_MUST_CHECK rsautl_status list_members(session *self, rsautl_error *err);

/* Moves each file to the new keys. It starts the session itself, and writes the report. */
RSAUTL_MUST_CHECK rsautl_status rotate_files(session *run, rsautl_error *err);

#endif
