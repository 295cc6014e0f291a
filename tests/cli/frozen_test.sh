#!/usr/bin/env bash
# Files of every format, option and kind of key, as a release wrote them. If one no longer opens,
# neither does somebody's backup: mend the program, never the file.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/frozen_lib.sh"
ln -s "$ROOT/tests/cli/age_plugin.py" age-plugin-pad
PATH=$WORK:$PATH

check "the files are the ones that each release froze, and no other is among them"
while read -r _ count digest; do
    equal "$(head -n "$count" "$FROZEN/SHA256SUMS" | sha256sum | cut -c 1-32)" "$digest"
done <<END
1.0.0 93 9ed93bb0fe715f55b565e65087676dc5
1.1.0 214 72b602e7a1fdc42da9c0eb40b47a3b25
END
(cd "$FROZEN" && sha256sum --check --quiet --strict SHA256SUMS) || fail "a file has changed"
equal "$(find "$FROZEN" -type f ! -name make.sh ! -name SHA256SUMS | wc -l)" \
    "$(frozen_names . | wc -l)"

for name in $(frozen_names . | grep -Ev "$POST_QUANTUM"); do
    check "$name"
    case $name in
    age-relocked.sec) opens age.200.age age-relocked ;;
    *-relocked.sec | *-extended.sec) opens "${name%-*}.200.gpg" "${name%.sec}" ;;
    *-unlocked.sec) opens "${name%-*}-locked.200.gpg" "${name%.sec}" ;;
    ed25519*.sec)
        quietly rsaenc -k "$FROZEN/rsa.pub" --sign "$FROZEN/$name" --sign-pass env:SESAME \
            -o signed </dev/null
        quietly rsadec -k "$FROZEN/rsa.sec" --signer "$FROZEN/${name%.sec}.pub" -i signed
        ;;
    ed25519*.pub | *.sec | *.pem) ;; # messages need them
    *.pub) quietly rsaenc -k "$FROZEN/$name" -o sealed </dev/null ;;
    *.rec)
        cp "$FROZEN/${name%.rec}" damaged
        quietly rsacheck --recovery-file "$FROZEN/$name" damaged
        flip_bit damaged 100
        truncate -s -100 damaged
        exits 0 rsacheck --repair --recovery-file "$FROZEN/$name" -o mended damaged
        same mended "$FROZEN/${name%.rec}"
        ;;
    *.primes)
        bits=${name#*-}
        safeprime -s "${bits%.*}" --kind "${name%-*}" --seed c0ffee | same - "$FROZEN/$name"
        ;;
    *) opens "$name" ;;
    esac
done
