#!/usr/bin/env bash
# No private number of a key stays behind in memory that a program frees.
. "$(dirname "$0")/lib.sh"

cp "$FIXTURES/wholesale/test2048.der" key.der
openssl pkey -in key.der -out key.pem
openssl pkey -in key.der -traditional -out old.pem
openssl pkey -in key.der -aes128 -passout pass:sesame -out locked.pem
export SESAME=sesame
noise 3000 >plain
rsaenc -k key.der -f rsa -i plain -o wholesale
rsaenc -k key.der -f pgp -i plain -o pgp

# watched COMMAND...: a sanitizer has an allocator of its own, and the command then merely runs.
watched() {
    if [ -n "$SANITIZE" ]; then "$@"; else SECRET=secret LD_PRELOAD=$AIDS/freed_preload.so "$@"; fi
}

for number in privateExponent prime1 prime2; do
    openssl pkey -in key.der -text -noout | sed -n "/^$number:/{n;n;s/[ :]//g;p}" >digits
    printf %b "$(sed 's/../\\x&/g' digits)" >secret
    equal "$(size_of secret)" 15

    if [ -z "$SANITIZE" ]; then
        check "$number is found in a program that does not wipe"
        exits 0 watched sort -o sorted secret
        said 'secret in a freed block'
    fi

    check "$number is in no block that we free"
    for key in key.der key.pem old.pem locked.pem; do
        for file in wholesale pgp; do
            quietly watched rsadecmt -k $key --pass env:SESAME -i $file -o result
            same result plain
        done
    done
    quietly watched rsaenc -k key.pem --sign key.pem -f pgp -i plain -o signed
    quietly watched rsakey public -k key.pem -o public.pem
done
