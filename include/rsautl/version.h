/* The version of the library. The build takes it from here. */
#ifndef RSAUTL_VERSION_H
#define RSAUTL_VERSION_H

#define RSAUTL_VERSION "1.1.0"

#endif
