#!/usr/bin/env bash
# What people type out of habit from gpg and age, and abbreviations that scripts rely on.
. "$(dirname "$0")/lib.sh"

cp "$FIXTURES/wholesale/test2048.der" key
seq 300 >plain

check "a file name in place of -i, and -r, -R and -q"
quietly rsaenc -r key -R "$FIXTURES/pgp/cv25519.pub" plain -q -o binary.asc
quietly rsadec binary.asc -k "$FIXTURES/pgp/cv25519.sec" | same - plain
cp binary.asc ./-dash
quietly rsadec -k key -- -dash | same - plain
quietly rsarecrypt -k key -r key binary.asc | rsadec -k key - | same - plain
exits 2 rsaenc -k key -i plain plain -o refused
exits 2 rsaenc -k key plain -o refused -- true
exits 2 rsadec -k key binary.asc plain

check "gpg's options get the words to type here"
advises() {
    exits 2 "${@:2}" </dev/null
    said "hint: .*$1"
}
advises 'always encrypts' rsaenc -er key plain
advises 'rsadec -k' rsaenc -d plain
advises '--symmetric' rsaenc -c plain
advises 'always decrypts' rsadecmt -d plain
advises 'rsaenc -k' rsadec -e plain
for program in rsaenc rsadec rsarecrypt; do
    advises 'leave it out' $program --batch
    advises '--pass file:PATH' $program --passphrase-file=plain
done

check "a number that is parted from its option is named, unless it is a file"
for command in 'rsaenc -k key --zstd 9 -o refused -- true' 'rsaenc -k key --zs 19 -i plain' \
    'rsarecrypt -k key -r key --recovery 10 -i binary.asc -o refused' \
    'rsacheck --create --recovery 10 binary.asc'; do
    # shellcheck disable=SC2086
    exits 2 $command
    said 'after an equals sign: --(zstd=1?9|recovery=10)$'
done
absent refused
absent binary.asc.rec
cp plain 9
quietly rsaenc -k key --zstd 9 | rsadec -k key --zstd | same - plain

check "a folder as the input gets the way to encrypt one"
exits 4 rsaenc -k key -o refused .
said 'hint: .*-- tar -c FOLDER'

check "the help of a program that reads names every format"
rsadec --help | contains '--format .* pgp, age, rsa or rsa1$'

check "the shortest abbreviation of each option of version 1.0 keeps its meaning"
# The error about a missing or a needless argument names the option that was understood.
flags='verbose silent help version verify symmetric armor list force secret no-fallback profile list-groups'
while read -r program options; do
    for option in $options; do
        for ((length = 1; length < ${#option}; length++)); do
            fitting=0
            for other in $options; do
                [[ $other != "${option:0:length}"* ]] || fitting=$((fitting + 1))
            done
            [ $fitting -gt 1 ] || break
        done
        case " $flags " in
        *" $option "*) exits 2 "$program" "--${option:0:length}=x" ;;
        *) exits 2 "$program" "--${option:0:length}" ;;
        esac
        said "^$program: --$option: (needs an|takes no) argument"
    done
done <<'OPTIONS'
rsadecmt input output verify key pass signer format mode backend jobs verbose silent help version
rsaencmt input output ok-status key pass format compress sign sign-pass symmetric cipher mode armor backend jobs verbose silent help version
rsakey key output force pass uid secret format bits primes group params jobs backend verbose silent help version
rsarecrypt input directory output list force max-size key pass signer recipient new-pass format compress sign sign-pass symmetric cipher mode armor jobs backend verbose silent help version
safeprime output format count kind seed timeout no-fallback profile jobs backend group list-groups check verbose silent help version
OPTIONS

check "an abbreviation that was ambiguous stays so"
exits 2 rsaenc --si x
said 'ambiguous'
