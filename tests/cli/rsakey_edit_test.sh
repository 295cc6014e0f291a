#!/usr/bin/env bash
# rsakey passwd, extend and generate --expires, against openssl, gpg and age.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"
. "$ROOT/tests/cli/age_lib.sh"

echo first >first
echo second >second
seq 100 >data

# relocks KEY: from no passphrase to the first, to the second and to none, as KEY.1, .2 and .0.
relocks() {
    rsaencmt -s -k "$1" -i data -o message
    quietly rsakey passwd -k "$1" --new-pass file:first -o "$1.1"
    quietly rsakey passwd -k "$1.1" --pass file:first --new-pass file:second -o "$1.2"
    quietly rsakey passwd -k "$1.2" --pass file:second --new-pass none -o "$1.0"
    equal "$(stat -c %a "$1.2")" 600
    exits 3 rsadec -k "$1.2" --pass file:first -i message
    no_terminal rsadec -k "$1.0" -i message | same - data
}

check "a bare key"
openssl genrsa -out bare 2048
relocks bare
openssl pkey -in bare.2 -passin file:second | same - bare
same bare.0 bare

check "an OpenPGP key with its subkey"
rsakey generate ed25519 --format pgp --uid four -o four
relocks four
same four.0 four
gpg_import --passphrase-file second four.2
exits 2 gpg --passphrase-file first -d message
gpg --passphrase-file second -d message | same - data

check "gpg's keys, one of which lacks its primary secret"
cp "$PGP/stub.sec" "$PGP/elgamal.sec" .
relocks stub.sec
quietly rsakey passwd -k elgamal.sec --new-pass none -o elgamal.0
same <(rsakey public -k elgamal.0) <(rsakey public -k elgamal.sec)

check "a version 6 key"
rsakey generate ed25519 --format pgp6 -o six
quietly rsakey passwd -k six --new-pass file:first -o six.1
rsakey info -k six.1 | contains 'private:.*(locked|passphrase)'
quietly rsakey passwd -k six.1 --pass file:first --new-pass none -o six.0
same six.0 six

check "an age identity, with its comments"
new_identity identity
quietly rsakey passwd -k identity --new-pass file:first -o identity.1
lacks AGE-SECRET-KEY identity.1
exits 0 rsakey passwd -k identity.1 --pass file:first --new-pass file:/dev/null -o identity.0
said 'not locked'
same identity.0 identity

check "what passwd refuses"
exits 3 rsakey passwd -k four.1 --pass file:second --new-pass none -o out
said 'wrong passphrase'
exits 3 rsakey passwd -k "$PGP/rsa.pub" --new-pass none -o out
exits 3 rsakey passwd -k missing --new-pass none -o out
exits 3 rsakey passwd -k "$PGP/version5.sec" --new-pass file:first -o out
new_ssh_key ssh ed25519
exits 3 rsakey passwd -k ssh --new-pass file:first -o out
said 'ssh-keygen -p'
exits 2 rsakey passwd -k four -o out
exits 2 rsakey passwd -k four --new-pass none -o four.1
exits 2 rsakey passwd -k four --new-pass file:first --force -o four
absent out

# expiries FILE: what gpg takes for the expiry of each key, or "-".
expiries() {
    rsakey public -k "$1" | gpg --trust-model pgp --with-colons --show-keys |
        awk -F: '$1 == "pub" || $1 == "sub" { printf "%s%s", gap, $7 == "" ? "-" : $7; gap = " " }'
}
noon() {
    date -u -d "$1 12:00" +%s
}

check "generate --expires"
rsakey generate ed25519 --format pgp --uid dated --expires 2090-02-28 --pass file:first -o dated
equal "$(expiries dated)" "$(noon 2090-02-28) $(noon 2090-02-28)"
rsakey generate ed25519 --format pgp6 --expires 10d -o soon
exits 0 rsaencmt -k soon -i data -o message
said 'expires on'
for when in 2001-01-01 2090-02-30 2200-01-01 tomorrow 3x -1 999999999y ''; do
    exits 2 rsakey generate ed25519 --format pgp --uid x --expires "$when" -o out
done
exits 2 rsakey generate ed25519 --expires 1y -o out
exits 2 rsakey generate age --expires 1y -o out

check "extend, also within the second in which the key was made"
quietly rsakey extend -k soon --expires 2y -o later
quietly rsaencmt -k later -i data -o message
gpg_import <(rsakey public -k dated)
quietly rsakey extend -k dated --pass file:first --expires never -o forever
equal "$(expiries forever)" '- -'
exits 3 no_terminal rsakey extend -k forever --expires 1y -o out
gpg_import <(rsakey public -k forever)
gpg --with-colons -k dated | lacks "$(noon 2090-02-28)"

check "a key of gpg's that has expired works again"
exits 3 rsaencmt -k "$PGP/expired.sec" -i data -o message
said 'rsakey extend'
quietly rsakey extend -k "$PGP/expired.sec" --expires 2080-01-01 -o revived
equal "$(expiries revived)" "$(noon 2080-01-01) $(noon 2080-01-01)"
gpg_import revived
gpg -r "$(gpg_fingerprint revived)" -o - -e data | rsadec -k revived | same - data

check "what is revoked stays so, and a signing subkey goes on signing"
gpg --passphrase '' --quick-generate-key kept ed25519 cert 1y 2>gpg.log
fingerprint=$(gpg --with-colons -k kept | awk -F: '$1 == "fpr" && !seen++ { print $10 }')
gpg --passphrase '' --quick-add-key "$fingerprint" ed25519 sign 1y
gpg --quick-add-uid "$fingerprint" dropped
gpg --quick-revoke-uid "$fingerprint" dropped
gpg --export-secret-keys kept >kept.old
quietly rsakey extend -k kept.old --expires 2080-01-01 -o kept.new
equal "$(expiries kept.new)" "$(noon 2080-01-01) $(noon 2080-01-01)"
gpg_home
gpg_import kept.new four
gpg --trust-model pgp --with-colons -k kept | contains '^uid:r:.*:dropped:'
rsaencmt -k four --sign kept.new -i data | gpg -d 2>gpg.log | same - data
contains 'Good signature from "kept"' gpg.log
for key in "$PGP/revoked.sec" "$PGP/stub.sec" "$PGP/p256.sec" bare identity; do
    exits 3 rsakey extend -k "$key" --expires 1y -o out
done
absent out

check "a subkey that expired and was replaced stays expired, also by one of another algorithm"
gpg_home
gpg --faked-system-time 20200101T120000 --passphrase '' \
    --quick-generate-key moved ed25519 cert 2023-01-01 2>gpg.log
fingerprint=$(gpg --with-colons -k moved | awk -F: '$1 == "fpr" && !seen++ { print $10 }')
gpg --faked-system-time 20200201T120000 --passphrase '' \
    --quick-add-key "$fingerprint" nistp256/ecdsa sign 2021-01-01 2>gpg.log
gpg --faked-system-time 20210101T120000 --passphrase '' \
    --quick-add-key "$fingerprint" ed25519 sign 2023-01-01 2>gpg.log
gpg --export-secret-keys moved >moved.old
read -r _ replaced _ <<<"$(expiries moved.old)"
quietly rsakey extend -k moved.old --expires 2080-01-01 -o moved.new
equal "$(expiries moved.new)" "$(noon 2080-01-01) $replaced $(noon 2080-01-01)"
