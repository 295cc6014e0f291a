#!/usr/bin/env bash
# The age format against age itself, and the choice of it. Runs under ThreadSanitizer.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/age_lib.sh"
. "$ROOT/tests/cli/process_lib.sh"
RSA=$FIXTURES/wholesale/test2048.der

new_identity id
new_identity other
new_ssh_key ed ed25519
new_ssh_key rsa rsa -b 2048
noise 1200000 >large
noise 1000 >plain

check "lengths around the ends of chunks, of batches and of lines of armor"
for length in 0 1 65535 65536 65537 131072 524287 524288 524289 1200000; do
    head -c $length large >part
    interoperates id.pub id part
    dd if=part status=none | quietly rsaenc -k id.pub | age -d -i id | same - part
    dd if=theirs.age status=none | quietly rsadec -k id | same - part
done
for length in 0 38 39 40 41 65536 393016 1200000; do
    head -c $length large >part
    interoperates id.pub id part -a
done

check "SSH keys, and several recipients"
interoperates ed.pub ed large
interoperates rsa.pub rsa large
cat id.pub ed.pub rsa.pub >all
for key in id ed rsa; do
    interoperates all $key plain
done

check "PEM keys serve as the SSH types under -f age"
openssl pkey -in "$RSA" -out rsa.pem
openssl genpkey -algorithm ed25519 -out ed.pem
for key in rsa.pem ed.pem; do
    quietly rsaenc -f age -k $key -i plain | age -d -i $key | same - plain
    age -e -i $key plain | quietly rsadec -k $key | same - plain
done

check "a passphrase, which age reads only from a terminal"
quietly rsaenc -f age --symmetric --pass env:SESAME -i plain -o ours.age
contains '^-> scrypt [A-Za-z0-9+/]{22} 18$' ours.age
on_terminal 'age -d -o opened ours.age' passphrase 'sesame\n'
same opened plain
on_terminal 'age -p -a -o theirs.age plain' passphrase 'sesame\nsesame\n'
quietly rsadec --pass env:SESAME -i theirs.age | same - plain
exits 3 no_terminal rsadec -k id -i ours.age
said 'passphrase is needed'
sed '2s/ 18$/ 23/' ours.age >costly.age
exits 1 rsadec --pass env:SESAME -i costly.age
said 'more scrypt work than the limit of 2\^22'

check "an age or SSH recipient selects the format, and a name does not"
for key in id.pub id ed.pub rsa.pub rsa; do
    quietly rsaenc -k $key -i plain | quietly rsadec -f age -k "${key%.pub}" --verify
done
exits 0 rsaenc -k "$RSA" -i plain -o named.age
said 'named.age: warning: .*without -f age the format is rsa'
quietly rsadec -f rsa -k "$RSA" -i named.age --verify
quietly rsaenc -k rsa.pub -i plain -o named.gpg
quietly rsadec -f pgp -k rsa -i named.gpg --verify
quietly rsaenc -k "$RSA" -k id.pub -i plain -o both.age
quietly rsadec -k "$RSA" -i both.age | same - plain
exits 1 rsadec -f pgp -k id -i both.age
said 'is in the age format'

check "what the format lacks is refused, with what to use instead"
for option in '-z 6' '--cipher twofish' '--mode cfb' '--sign ed'; do
    # shellcheck disable=SC2086 # an option and its value
    exits 2 rsaenc -k id.pub $option -i plain -o new
    said 'the age format does not take'
    said 'use .*-f pgp'
done
exits 2 rsaenc -k id.pub -z 6 -i plain -o new
said '--zstd'
exits 2 rsaenc -k id.pub --symmetric --pass env:SESAME -i plain -o new
said 'not both'
for key in id.pub ed.pub; do
    exits 3 rsaenc -k $key -k "$FIXTURES/pgp/ocb.pub" -i plain -o new
    said '-f pgp'
    exits 3 rsaenc -k "$FIXTURES/pgp/ocb.pub" -k $key -i plain -o new
    said '-f (pgp|age)'
done
for format in pgp rsa; do
    exits 3 rsaenc -f $format -k id.pub -i plain -o new
    said 'needs -f age'
done
exits 3 rsaenc -k "$RSA" -f pgp --sign id -i plain -o new
exits 1 rsadec -k id --signer ed.pub -i both.age -o new
said 'never signed'
absent new

check "-v names the key, and a wrong key is told from damage"
exits 0 rsadec -v -k other -k id -i both.age --verify
said 'format: +age'
said "$(cat id.pub)"
exits 3 rsadec -k other -k ed -i both.age
said 'for another key \(ssh-rsa, X25519\)'
sed '3s/^A/B/; t; 3s/^./A/' both.age >damaged.age
exits 1 rsadec -k "$RSA" -i damaged.age
said 'stanza for this key does not open'
exits 1 rsadec -k id -i damaged.age
said 'header fails its integrity check'

check "armor as it is mailed and saved"
quietly rsaenc -k id.pub -a -i large -o armored
{ printf '\r\n \t\n' && sed 's/$/\r/' armored && printf '\n \n'; } | quietly rsadec -k id |
    same - large
head -c -1 armored | quietly rsadec -k id | same - large
for start in '\xef\xbb\xbf' 'Dear all,\n'; do
    { printf %b "$start" && cat armored; } >edited
    exits 1 rsadec -k id -i edited
    said 'does not start with its BEGIN line'
done
{ cat armored && echo Regards; } >edited
exits 1 rsadec -k id -i edited --verify
said 'more text after the END line'
sed '3000s/$/ /' armored >edited
exits 1 rsadec -k id -i edited >opened
said 'line 3000 '
head -c 131072 large | same - opened
sed 's/$/\r/' both.age >edited
exits 1 rsadec -k id -i edited
said 'changed to CRLF'

check "the limits on a header"
seq 1024 | sed "s/.*/$(cat other.pub)/" >many
quietly rsaenc -k many -i plain | age -d -i other | same - plain
exits 3 rsaenc -k many -k id.pub -i plain
said 'limit of 1024 recipients'
{ echo age-encryption.org/v1 && seq 1025 | sed 's/.*/-> x\n/'; } >edited
exits 1 rsadec -k id -i edited
said 'limit of 1024 recipients'
{ echo age-encryption.org/v1 && head -c 3000000 /dev/zero; } >edited
exits 1 rsadec -k id -i edited
said 'limit of 2 MiB'

check "rsarecrypt goes from OpenPGP to age and back, and gives each member its own key"
quietly rsaenc -k "$FIXTURES/pgp/ocb.pub" -i large -o first.gpg
quietly rsarecrypt -k "$FIXTURES/pgp/ocb.sec" -r "$(cat id.pub)" -i first.gpg -o second.age
age -d -i id second.age | same - large
quietly rsarecrypt -k id -r "$FIXTURES/pgp/ocb.pub" -i second.age -o third.gpg
quietly rsadec -f pgp -k "$FIXTURES/pgp/ocb.sec" -i third.gpg | same - large
tar -c plain large | age -R id.pub -o delivery.age
quietly rsarecrypt -k id -r ed.pub -i delivery.age -d members
for member in plain large; do
    age -d -i ed members/$member.age | same - $member
done
refute cmp -s -n 100 members/plain.age members/large.age
