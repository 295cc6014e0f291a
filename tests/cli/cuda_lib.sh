# shellcheck shell=bash
# What the programs do with --backend cuda, on a device or on the mock driver.

# restores KEY BLOCKS: a file of about that many blocks, on two threads.
restores() {
    noise $(($2 * 62)) >plain
    quietly rsaencmt -s --backend cuda -f rsa -k "$FIXTURES/$1" -i plain -o sealed
    exits 0 rsadecmt -v -j 2 --backend cuda -k "$FIXTURES/$1" -i sealed -o restored
    said cuda
    same plain restored
}

# finds_the_same_prime BITS
finds_the_same_prime() {
    exits 0 safeprime -s "$1" --format hex --seed 1 --backend openssl >wanted
    exits 0 safeprime -s "$1" --format hex --seed 1 --backend cuda -j 2 >got
    same wanted got
}
