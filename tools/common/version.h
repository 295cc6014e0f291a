#ifndef CLI_VERSION_H
#define CLI_VERSION_H

/* What --version prints: the libraries in use and the back ends that run on this machine. */
void cli_print_version(void);

#endif
