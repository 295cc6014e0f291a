#!/usr/bin/env bash
# symbench's cases, formats and errors. Nothing here depends on how fast anything is.
. "$(dirname "$0")/lib.sh"

# values FILE COLUMNS: the different values in these columns of a CSV file, on one line.
values() {
    tail -n +2 "$1" | cut -d, -f "$2" | sort -u | xargs
}

two_modes() {
    quietly symbench ciphers --cipher AES-256 --mode ocb,cbc --size 100K --runs 3 -j 2 "$@"
}

check "the bare answer comes first, keeps aes256 behind a slow link, and its commands work"
quietly symbench --cipher aes256,twofish,cast5 --runs 2 --size 1M --link 1K --raw raw.csv >answer
sed '/^OpenPGP ciphers/q' answer >lead
contains 'backup of 1.05 MB' lead
contains '^  rsaencmt .* --zstd.* --cipher aes256 ' lead
openssl pkey -inform DER -in "$FIXTURES/wholesale/test2048.der" -pubout -out public.pem
cp "$FIXTURES/wholesale/test2048.der" private.pem
mkdir FOLDER
seq 100 >FOLDER/numbers
quietly sh -ec "$(grep '^  rsa' lead)"
same restored/numbers FOLDER/numbers

check "the ciphers below it are ranked, and the levels are not among their runs"
contains '^cipher +mode +direction +seconds +median +mean +sd +cv%$' answer
contains '^cast5 +cfb +decrypt' answer
contains '####' answer
awk '$3 == "encrypt" { print $5 }' answer | sort -c -g -r -s || fail "not ranked"
awk '$3 == "encrypt" && ($4 * $5 < 1.03 || $4 * $5 > 1.07) { exit 1 }' answer ||
    fail "the times do not fit the rates"
equal "$(values raw.csv 2)" "aes256 cast5 twofish"
lacks '^(none|zstd|zlib)' answer

check "one run is all noise, and a 64-bit block is never recommended"
exits 0 symbench --cipher camellia128,twofish --runs 1 --size 64K --link 1T --format csv -v >answer.csv
said 'Keep twofish.*within the noise'
said '--cipher twofish'
equal "$(head -n 1 answer.csv)" cipher,mode,direction,seconds,unit,runs,median,mean,sd,cv
equal "$(values answer.csv 1)" "camellia128 twofish"
quietly symbench --cipher blowfish --runs 1 --size 1T >answer
contains 'the time for 1.10 TB' answer
contains 'None of these' answer
lacks --cipher answer

check "every cipher makes its round trip in each mode that fits it"
quietly symbench ciphers --size 1001 --runs 1 --threads 1 --format csv >all.csv
equal "$(head -n 1 all.csv)" cipher,mode,threads,direction,unit,runs,median,mean,sd,cv
equal "$(awk -F, '$1 == "serpent256" { print $2 }' all.csv | uniq | xargs)" "cfb cbc ctr ocb gcm"
equal "$(awk -F, '$1 == "idea" { print $2 }' all.csv | uniq | xargs)" "cfb cbc ctr"
equal "$(awk -F, '$1 == "chacha20" { print $2 }' all.csv | uniq | xargs)" "stream poly1305"
equal "$(values all.csv 9,10)" ,

check "the summary is that of the raw runs, which are interleaved"
two_modes --format csv --raw raw.csv --plot plot.svg >summary.csv
equal "$(head -n 1 raw.csv)" duration,cipher,mode,threads,direction,unit,value
equal "$(tail -n +2 raw.csv | cut -d, -f 3,4 | uniq | wc -l)" 12
awk -F, 'function off(a, b) { return a < b * 0.999 || a > b * 1.001 }
    FNR == 1 { next }
    FILENAME == "raw.csv" {
        bad += off($7, 102400 * 1000 / $1)
        k = $3 $4 $5; sum[k] += $7; squares[k] += $7 * $7
        if (!(k in low) || $7 < low[k]) low[k] = $7
        if ($7 > high[k]) high[k] = $7
        next
    }
    {
        k = $2 $3 $4; lines++
        bad += $6 != 3 || off($7, sum[k] - low[k] - high[k]) || off($8, sum[k] / 3)
        bad += off(2 * $9 * $9 + sum[k] * sum[k] / 3, squares[k]) || off($10, 100 * $9 / $8)
    }
    END { exit bad || lines != 8 }' raw.csv summary.csv || fail "$(cat raw.csv summary.csv)"

check "the plot has a bar and an error bar for each line, a unit and the machine"
equal "$(grep -c '<rect x' plot.svg)" 10
equal "$(grep -c '<path.*fill="none"' plot.svg)" 8
contains 'MB/s' plot.svg
contains ' CPUs?<' plot.svg
equal "$(tail -n 1 plot.svg)" '</svg>'

check "JSON has the fields of CSV"
two_modes --format json >summary.json
equal "$(sed -n 2p summary.json | grep -o '"[a-z]*":' | tr -d '":' | paste -s -d ,)" \
    "$(head -n 1 summary.csv)"
equal "$(sed -n '1p;$p' summary.json | xargs)" '[ ]'
equal "$(grep -Ec '^  \{"cipher": "aes256", .*"threads": [12], .*"cv": [0-9.]+\},$' summary.json)" 7

check "lines are grouped, sorted and filtered"
two_modes --format csv --by mode,direction --sort >grouped.csv
equal "$(head -n 1 grouped.csv)" mode,direction,unit,runs,median,mean,sd,cv
equal "$(values grouped.csv 1,2,4)" "cbc,decrypt,6 cbc,encrypt,6 ocb,decrypt,6 ocb,encrypt,6"
tail -n +2 grouped.csv | cut -d, -f 5 | sort -c -g -r -s || fail "not sorted"
equal "$(two_modes --format csv --max-median 0.0001 | wc -l)" 1
equal "$(two_modes --format csv --max-cv 0 | wc -l)" 1
equal "$(two_modes --format csv --max-median 1000000000 --max-cv 1000 | wc -l)" 9

check "io counts the write calls and leaves nothing"
mkdir disk
quietly symbench io -d disk --size 2M --runs 1 --buffer 0,8K,1M --format csv >io.csv
if [ -r /proc/self/io ] && [ -z "$SANITIZE" ]; then
    # The 32 records have 28 bytes each beyond the data.
    equal "$(values io.csv 1,3,4)" "both,0,4098 both,1048576,3 both,8192,257 cipher,,0 disk,,2"
fi
quietly symbench io -d disk --size 1100K --runs 2 --buffer 64K --cipher cast5 >table
contains "In 'disk' the (disk|cipher) is the limit" table
rmdir disk
exits 4 symbench io -d disk
said 'disk: cannot create a file'
exits 4 sh -c 'ulimit -f 100; exec symbench io --size 1M' >table
said 'too large'

check "rsa has wholesale, raw, classic and block lines"
quietly symbench rsa --bits 1024 --size 2K --runs 1 --threads 2 --backend openssl --format csv >rsa.csv
equal "$(values rsa.csv 1,9)" "block,s classic,s raw,MB/s wholesale,MB/s"
equal "$(values rsa.csv 2-6)" "1024,2,openssl,2,decrypt 1024,2,openssl,2,encrypt"
awk -F, '$1 == "raw" { raw[$6] = $11 }
    $1 == "wholesale" && (($8 * raw[$6] / $11 - 1) ^ 2 > 1e-6 || ($7 * 62e-6 / $11 - 1) ^ 2 > 1e-6) {
        exit 1 }' rsa.csv || fail "$(cat rsa.csv)"

check "block runs the programs, and compares with the back end openssl"
quietly symbench rsa --test block --bits 1024 --primes 3 --direction decrypt --runs 1 --format csv >rsa.csv
equal "$(values rsa.csv 3,4)" "3,auto 3,openssl"
awk -F, '$4 == "auto" { scaled = $8 * $11 } $4 == "openssl" { exit (scaled / $11 - 1) ^ 2 > 1e-6 }' \
    rsa.csv || fail "$(cat rsa.csv)"
cp "$BIN/symbench" alone
exits 4 ./alone rsa --test block --bits 1024
said 'rsaencmt: cannot run'

check "primes gives the phases, and a case that cannot run gives no number"
exits 0 symbench primes --bits 512 --runs 1 --format csv >primes.csv
said 'limlee bits=512 .*not run: .*1024'
equal "$(values primes.csv 1)" "ed25519 naive named openssl openssl-mean openssl-rsa sieve"
equal "$(awk -F, 'NR > 1 && $6 != "" { printf "%s %.0f\n", $1, $5 + $6 + $7 }' primes.csv | xargs)" \
    "naive 100 sieve 100 openssl 100"
quietly symbench primes --method limlee,schnorr,rsa --runs 1 --format csv >primes.csv
equal "$(values primes.csv 1,2)" "limlee,1024 rsa,1024 schnorr,1024"
exits 2 symbench primes --method named --bits 9000
said 'no named group'

check "wrong usage and unwritable files are refused"
for arguments in nonsense 'ciphers --cipher rot13' 'ciphers --cipher idea --mode ocb' \
    'ciphers --runs 0' 'ciphers --size 0' 'ciphers --by colour' 'ciphers --max-cv x' \
    'io --cipher aes128,idea' 'primes --size 1M' 'rsa --bits 100' '--raw x --plot x' 'io extra'; do
    # shellcheck disable=SC2086
    exits 2 symbench $arguments
done
exits 4 symbench --size 1K --plot missing/plot.svg
exits 4 symbench --size 1K --raw missing/raw.csv
exits 4 symbench ciphers --cipher aes --mode ocb --size 1K --runs 1 >/dev/full
for suite in '' backup ciphers gpg io keygen rsa primes; do
    quietly symbench $suite --help >help.txt
    contains '^Examples:' help.txt
done
