# shellcheck shell=bash
# For the tests of the archive reader, which reach it through tests/aids/unpack.c.

# opens ARCHIVE [FILE...]: its files' data is that of the FILEs, however the input is cut up.
opens() {
    archive=$1
    shift
    cat /dev/null "$@" >expected
    for piece in 40 65536; do
        quietly "$AIDS/unpack" $piece <"$archive" >unpacked
        same unpacked expected
    done
}

# holds LINE...: the last archive that opened has these members, as "KIND SIZE NAME".
holds() {
    equal "$(cut -d ' ' -f 1,2,4- members)" "$(printf '%s\n' "$@")"
}

# refuses ARCHIVE PATTERN
refuses() {
    exits 1 "$AIDS/unpack" <"$1" >unpacked
    said "$2"
}

# offset_of FILE PATTERN [N]: where the Nth match of a Perl pattern starts.
offset_of() {
    grep -obUaP -- "$2" "$1" | sed -n "${3:-1}s/:.*//p"
}

# patch_at FILE OFFSET BYTES: overwrites in place; BYTES has printf's %b escapes.
patch_at() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# flipped FILE OFFSET: copies it to `bad`, with one bit changed.
flipped() {
    cp "$1" bad
    flip_bit bad "$2"
}
