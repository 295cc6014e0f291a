#!/usr/bin/env bash
# Files of age and OpenSSH keys as people keep them, against age-keygen and ssh-keygen.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/age_lib.sh"
. "$ROOT/tests/cli/process_lib.sh"

new_identity id
new_identity other
new_ssh_key ed ed25519
new_ssh_key rsa rsa -b 2048
new_ssh_key small rsa -b 1024
new_ssh_key ecdsa ecdsa
ssh-keygen -q -s rsa -I test ed.pub
noise 1000 >plain
recipient=$(cat id.pub)

# opens_with FILE KEY...
opens_with() {
    local key
    for key in "${@:2}"; do
        age -d -i "$key" "$1" | same - plain
    done
}

check "a recipient may stand in place of a file, and a file of that name comes first"
quietly rsaenc -k "$recipient" -k "$(cat ed.pub)" -k "$(cat rsa.pub)" -i plain -o sealed
opens_with sealed id ed rsa
cp other.pub "$recipient"
quietly rsaenc -k "$recipient" -i plain -o shadowed
opens_with shadowed other
exits 3 rsaenc -k "${recipient%?}" -i plain
said 'fails its checksum'
said 'no file has this name'
exits 3 rsaenc -k missing.pub -i plain
said 'No such file'

check "no message repeats a secret"
secret=$(grep SECRET id)
exits 3 rsadec -k "$secret" -i sealed
said 'put the key in a file'
lacks "${secret:20:10}" .stderr
for text in "${secret}Q" "$secret $secret" "$secret"$'\n'"x${secret}"; do
    echo "$text" >broken
    exits 3 rsadec -k broken -i sealed
    lacks "${secret:20:10}" .stderr
done

check "comments, blank lines, CRLF, a byte order mark, letter case and authorized_keys options"
{
    printf '\xef\xbb\xbf# the team\n\n  %s  # Ann\n' "${recipient^^}"
    printf 'from="10.0.0.1",command="echo \\" ssh-rsa AAAA #",no-pty\t%s\n' "$(cat ed.pub)"
    printf 'host,10.0.0.2 %s' "$(cat rsa.pub)"
} | sed 's/$/\r/' >team
quietly rsaenc -k team -i plain -o sealed
opens_with sealed id ed rsa
equal "$(grep -ac '^-> ' sealed)" 3
for key in id ed; do
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' $key; } >saved
    quietly rsadec -k saved -i sealed | same - plain
done
cat other id other.pub >identities
quietly rsadec -k identities -i sealed | same - plain

check "a key that age cannot use is passed over with a warning, unless no other is left"
sed 's/^/@revoked * /' rsa.pub >revoked.pub
cat ecdsa.pub small.pub ed.pub ed-cert.pub revoked.pub >mixed
exits 0 rsaenc -k mixed -i plain -o few
said 'mixed: warning: line 1: the ecdsa-sha2-nistp256 key is passed over'
said 'mixed: warning: an RSA key of 1024 bits is passed over'
said 'mixed: warning: line 4: the ssh-ed25519-cert'
said 'mixed: warning: line 5: .* revoked'
equal "$(grep -ac '^-> ' few)" 1
opens_with few ed
for key in ecdsa.pub ecdsa small.pub ed-cert.pub; do
    exits 3 rsaenc -k id.pub -k $key -i plain -o new
    said 'only ssh-ed25519 keys, and ssh-rsa keys of 2048'
done

sed 's/^/cert-authority /' ed.pub >authority
exits 0 rsaenc -k authority -i plain -o few
said "line 1: this is a certificate authority's key"
exits 0 rsaenc -f rsa -k small.pub -i plain -o few
said '1024 bits is weak'

check "a damaged line is an error, so that nobody is left out unnoticed"
for line in "${recipient:0:30}" "$(cut -c 1-60 ed.pub)" "$(cut -c 1-200 rsa.pub)" 'Ann' \
    'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA'; do
    printf '%s\n' "$recipient" "$line" >broken
    exits 3 rsaenc -k broken -i plain -o new
    said '^rsaenc: broken: (line 2: |the key is damaged)'
done
absent new
for key in id.pub ed.pub team; do
    exits 3 rsadec -k $key -i sealed
    said 'is a public key'
done
exits 3 rsadec -k sealed -i sealed
said 'encrypted to keys'

check "a locked OpenSSH key, under each of ssh-keygen's ciphers"
for cipher in $(ssh -Q cipher); do
    cp ed locked
    ssh-keygen -q -p -P '' -N sesame -a 1 -Z "$cipher" -f locked >/dev/null
    quietly rsadec -k locked --pass env:SESAME -i sealed | same - plain
done
cp rsa locked
ssh-keygen -q -p -P '' -N sesame -f locked >/dev/null
quietly rsadec -k locked --pass env:SESAME -i sealed | same - plain
WRONG=wrong exits 3 rsadec -k locked --pass env:WRONG -i sealed
said 'locked: wrong passphrase'
exits 3 no_terminal rsadec -k locked -i sealed
said 'passphrase is needed'
quietly no_terminal rsadec -k locked -k id -i sealed | same - plain
quietly no_terminal rsaenc -k locked -i plain | age -d -i rsa | same - plain

check "an identity file under a passphrase"
on_terminal 'age -p -o id.age id' passphrase 'sesame\nsesame\n'
quietly rsadec -k id.age --pass env:SESAME -i sealed | same - plain
exits 3 no_terminal rsadec -k id.age -i sealed
said 'id.age: a passphrase is needed'

check "an OpenSSH key is a bare key in the other formats, and the same one as its PEM form"
cp rsa rsa.pem
ssh-keygen -q -p -P '' -N '' -m PKCS8 -f rsa.pem >/dev/null
for format in pgp rsa rsa1; do
    quietly rsaenc -f $format -k rsa.pub -i plain | quietly rsadec -k rsa.pem | same - plain
    quietly rsaenc -f $format -k rsa.pem -i plain | quietly rsadec -k rsa | same - plain
done
cat rsa.pub small.pub >two
exits 2 rsaenc -f rsa -k two -i plain
said 'more than one key'
quietly rsaenc -f pgp -k rsa.pub --sign ed -i plain -o signed
quietly rsadec -k rsa --signer ed.pub -i signed | same - plain
exits 1 rsadec -k rsa --signer rsa.pub -i signed --verify
refute rsadec -s -k rsa --signer id.pub -i signed --verify 2>/dev/null
quietly rsaenc -f rsa -k rsa.pub --sign locked --sign-pass env:SESAME -i plain |
    quietly rsadec -k rsa --signer rsa.pub | same - plain

check "no output replaces one of these private keys"
echo "KEY=$secret" >settings
echo "${secret,,}" >lower
for key in id ed locked settings lower; do
    exits 2 rsaenc -k other.pub -i plain -o $key
done

check "rsakey generate age"
quietly rsakey generate age -o made
equal "$(stat -c %a made)" 600
age-keygen -y made >made.pub
contains "^# public key: $(cat made.pub)\$" made
interoperates made.pub made plain
exits 2 rsakey generate age -o made
quietly rsakey generate age --pass env:SESAME -o made.age
on_terminal 'age -d -o unlocked made.age' passphrase 'sesame\n'
contains '^AGE-SECRET-KEY-1' unlocked
for option in --bits=2048 --format=pem --uid=x; do
    exits 2 rsakey generate age $option -o new
done
exits 2 rsakey generate rsa --pq -o new

check "rsakey public, info and export"
for key in id ed rsa id.pub ed.pub; do
    quietly rsakey public -k $key | same - "${key%.pub}.pub"
done
equal "$(no_terminal rsakey public -k locked)" "$(cut -d ' ' -f 1,2 rsa.pub)"
quietly rsakey info -k team >shown
contains "^  recipient: +$recipient\$" shown
contains '^  comment: +rsa@example.org$' shown
for key in ed rsa; do
    grep -F "$(ssh-keygen -l -f $key.pub | cut -d ' ' -f 2)" shown >/dev/null
done
quietly no_terminal rsakey info -k locked | contains 'private: +yes, locked'
quietly rsakey info -k id >shown
contains 'private: +yes' shown
lacks SECRET shown
quietly rsakey export -k locked --pass env:SESAME --uid Test -o exported.asc
quietly rsaenc -k exported.asc -i plain | quietly rsadec -k rsa | same - plain
exits 3 rsakey export -k id --uid Test
said 'no OpenPGP form'
