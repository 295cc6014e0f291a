# shellcheck shell=bash
# shellcheck disable=SC2034 # the tests use these keys
# For the tests of recovery files. Sourced after lib.sh.
PUBLIC=$FIXTURES/pgp/ocb.pub
PRIVATE=$FIXTURES/pgp/ocb.sec
BARE=$FIXTURES/wholesale/test2048.der

# spoil FILE OFFSET LENGTH: overwrites these bytes with noise.
spoil() {
    noise "$3" 99 | dd of="$1" bs=64K seek="$2" oflag=seek_bytes conv=notrunc status=none
}

# backup PLAIN [OPTION...]: makes `file` and `file.rec`, and copies of them, `good` and `good.rec`.
backup() {
    quietly rsaencmt -k "$PUBLIC" --recovery -i "$@" -o file
    cp file good
    cp file.rec good.rec
}

restore() {
    cp good file
    cp good.rec file.rec
}

# mends: `file` is found damaged, and a repair brings both files back.
mends() {
    exits 1 rsacheck file
    said 'rsacheck --repair'
    exits 0 rsacheck --repair file
    same file good
    same file.rec good.rec
    quietly rsacheck file
}

# with_bad_sectors FILE OFFSET LENGTH COMMAND...: reading those bytes gives EIO.
with_bad_sectors() {
    BAD_SECTORS="$1 $2 $3" LD_PRELOAD=$AIDS/bad_sectors_preload.so "${@:4}"
}
