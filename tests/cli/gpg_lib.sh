# shellcheck shell=bash
# Sourced after lib.sh by the tests that run the real gpg. GPG names another one than PATH's.
GPG=$(command -v "${GPG:-gpg}") || skip "gpg is not installed"
GPGCONF=$(dirname "$GPG")/gpgconf
# The keys that tests/fixtures/pgp/make.sh describes.
PGP=$FIXTURES/pgp
export PGP

# gpg_home: gives `gpg` a new, empty home. The path is short, for the sake of the agent's socket.
gpg_home() {
    GNUPGHOME=$(mktemp -d /tmp/gpg.XXXXXX)
    export GNUPGHOME
    at_exit "'$GPGCONF' --homedir '$GNUPGHOME' --kill gpg-agent; rm -rf '$GNUPGHOME'"
    printf '%s\n' batch no-tty quiet 'pinentry-mode loopback' 'trust-model always' \
        's2k-count 65536' no-auto-check-trustdb no-random-seed-file disable-dirmngr \
        >"$GNUPGHOME/gpg.conf"
    printf '%s\n' 's2k-count 65536' disable-scdaemon >"$GNUPGHOME/gpg-agent.conf"
    if "$GPG" --dump-options | grep -x -- --allow-old-cipher-algos >/dev/null; then
        echo allow-old-cipher-algos >>"$GNUPGHOME/gpg.conf"
    fi
}

gpg() {
    "$GPG" "$@"
}

# gpg_import FILE...
gpg_import() {
    exits 0 gpg --import "$@"
}

# gpg_fingerprint FILE: of the first primary key in it.
gpg_fingerprint() {
    gpg --trust-model pgp --with-colons --show-keys "$1" |
        awk -F: '$1 == "fpr" && !seen++ { print $10 }'
}

gpg_home
