/*
 * When an allocation fails inside OpenSSL, it may call a good key damaged, or crash. The programs
 * therefore never let it see one: they end on the spot, with exit 4 and no file left behind.
 */
#ifndef CLI_MEMORY_H
#define CLI_MEMORY_H

/* After cli_signals_start, and before the first call of OpenSSL. */
void cli_memory_start(void);

/* OpenSSL allocates even while it cleans up at exit, which must not turn a result into exit 4. */
void cli_memory_end(void);

#endif
