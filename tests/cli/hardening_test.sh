#!/usr/bin/env bash
# The programs are hardened, and each loads only the libraries that it needs.
. "$(dirname "$0")/lib.sh"
[ -z "$SANITIZE" ] || skip "sanitizers replace the hardening"

for program in rsaenc rsaencmt rsadec rsadecmt rsacheck rsarecrypt rsakey safeprime symbench; do
    check "$program"
    readelf --wide --program-headers --dynamic --dyn-syms "$BIN/$program" >elf
    contains 'FLAGS_1.* PIE' elf
    contains GNU_RELRO elf
    contains BIND_NOW elf
    contains 'GNU_STACK.* RW ' elf
    lacks 'TEXTREL| RWE ' elf
    contains __stack_chk_fail elf
    # Fortify needs the optimiser.
    grep -qs '^CMAKE_BUILD_TYPE:.*=Debug$' "$BIN/../CMakeCache.txt" || contains 'printf_chk' elf
    if [ $program = symbench ]; then contains 'NEEDED.*libgpgme' elf; else lacks libgpgme elf; fi
    if [ $program = rsarecrypt ]; then contains 'NEEDED.*libarchive' elf; else lacks libarchive elf; fi
    lacks 'NEEDED.*libcuda' elf
done
