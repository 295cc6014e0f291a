/* Settings of the whole process, for programs to make. The library never does. */
#ifndef RU_OS_PROCESS_H
#define RU_OS_PROCESS_H

/* Keeps memory out of core dumps and away from debuggers. Commands run later are unaffected. */
void ru_forbid_core_dumps(void);

#endif
