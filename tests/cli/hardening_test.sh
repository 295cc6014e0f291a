#!/bin/sh
# The programs are hardened, and each loads only the libraries that it needs.
. "$(dirname "$0")/lib.sh"
[ -z "$SANITIZE" ] || skip "sanitizers replace the hardening"

# has PATTERN, lacks PATTERN: in what readelf says of the program.
has() {
    grep -Eq -- "$1" elf || fail "no $1"
}
lacks() {
    ! grep -E -- "$1" elf || fail "has $1"
}

for program in rsaenc rsaencmt rsadec rsadecmt rsarecrypt rsakey safeprime symbench; do
    check "$program"
    readelf --wide --program-headers --dynamic --dyn-syms "$BIN/$program" >elf
    has 'FLAGS_1.* PIE'
    has GNU_RELRO
    has BIND_NOW
    has 'GNU_STACK.* RW '
    lacks 'TEXTREL| RWE '
    has __stack_chk_fail
    # Fortify needs the optimiser.
    grep -qs '^CMAKE_BUILD_TYPE:.*=Debug$' "$BIN/../CMakeCache.txt" || has 'printf_chk'
    if [ $program = symbench ]; then has 'NEEDED.*libgpgme'; else lacks libgpgme; fi
    if [ $program = rsarecrypt ]; then has 'NEEDED.*libarchive'; else lacks libarchive; fi
    lacks 'NEEDED.*libcuda'
done
