/* OpenPGP as a row of the table of formats. */
#ifndef RU_FORMAT_PGP_FORMAT_H
#define RU_FORMAT_PGP_FORMAT_H

#include "format/format.h"
#include "format/pgp/key/keyring.h"

extern const ru_format ru_pgp_format;

#endif
