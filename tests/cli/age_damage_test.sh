#!/usr/bin/env bash
# What is left of an age file that is padded, cut off or damaged.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/padding_lib.sh"
KEY=$FIXTURES/frozen/age.sec

check "zeros after the end cost no data, wherever they begin"
for length in 0 100 65535 65536 600000; do
    noise $length >plain
    rsaenc -k "$KEY" -i plain -o sealed
    survives_padding "$KEY" sealed plain 1 2 700000
done

check "a cut is named, and the chunks before it are given"
head -c -100 sealed >edited
exits 1 rsadecmt -k "$KEY" -i edited >restored
said 'is cut off'
slice plain 0 $((9 * 65536)) | same - restored

check "--range gives just those bytes, also with --zstd, and never a wrong one"
rsaenc -k "$KEY" --zstd -i plain -o compressed
for range in 0:1 65535:2 131072:200000 599990:10; do
    slice plain "${range%:*}" "${range#*:}" >wanted
    quietly rsadec -k "$KEY" --range $range -i sealed | same - wanted
    quietly rsadecmt -k "$KEY" --zstd --range $range -i compressed | same - wanted
done
exits 1 rsadec -k "$KEY" --range 599990 -i edited >restored
equal "$(size_of restored)" 0
rsaenc -k "$KEY" -a -i plain -o armored
exits 1 rsadec -k "$KEY" --range 0:1 -i armored
said 'is armored'

check "--salvage loses only the chunk that is damaged"
cp sealed edited
flip_bit edited 200000
exits 1 rsadec -k "$KEY" -i edited --verify
said 'near offset 196840'
said '--salvage'
exits 7 rsadecmt -k "$KEY" --salvage -i edited -o restored
{ slice plain 0 196608 && head -c 65536 /dev/zero && slice plain 262144; } | same - restored

check "--salvage gets past a damaged hint of the key, and past a MAC that no longer fits"
SSH=$FIXTURES/frozen/ed25519.sec
rsaenc -f age -k "$SSH" -i plain | sed '2s/ed25519 ....../ed25519 AAAAAA/' >edited
exits 3 rsadec -k "$SSH" -i edited --verify
exits 0 rsadec -k "$SSH" --salvage -i edited -o restored
said 'header is damaged, but it still gave the key'
same restored plain
