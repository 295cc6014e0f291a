# shellcheck shell=bash
# For the tests of rsarecrypt --rotate. Sourced after lib.sh.

# Three keys: the one that leaves, the one that comes, and one for the safe.
for name in old new escrow; do
    rsakey generate ed25519 --format pgp --uid $name -o $name.sec
    rsakey public -k $name.sec -o $name.pub
done
noise 200000 >data

# rotate ARGUMENT...
rotate() {
    rsarecrypt --rotate -k old.sec -r new.sec -r escrow.pub "$@"
}

# backup FILE [OPTION...]: of `data`, to the old key.
backup() {
    rsaencmt -s -k old.pub -i data -o "$@"
}

# moved FILE [PLAIN]: each new key opens it, and the old one does not.
moved() {
    rsadecmt -k new.sec -i "$1" | same - "${2:-data}"
    rsadecmt -k escrow.sec -i "$1" | same - "${2:-data}"
    exits 3 no_terminal rsadecmt -k old.sec -i "$1" --verify
}

# refused STATUS PATTERN FILE COMMAND...: the command on the file fails so, and leaves it as it was.
refused() {
    cp "$3" .before
    exits "$1" "${@:4}" "$3"
    said "$2"
    same "$3" .before
}
