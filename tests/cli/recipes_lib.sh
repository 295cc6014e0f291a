# shellcheck shell=bash
# The commands of docs/backups.md, with this folder as the root, small keys and small volumes.
# Sourced after lib.sh. The Nth block under a heading is in "recipes/HEADING.N" until it is used.
mkdir -p recipes used etc/backup
sed "s|/etc/backup|$WORK&|g; s|/var/backups|$WORK|; s|-C / |-C $WORK |; s|/usr/local/bin|$BIN|
    s/ --pass ask/ --bits 2048 --pass env:PASS/; s/split -b 4G/split -b 1M/" "$ROOT/docs/backups.md" |
    awk '/^```/ { count += inside = !inside; next }
        inside { print >("recipes/" heading "." count); next }
        /^##+ / { sub(/^#+ /, ""); heading = $0; count = 0 }'
export HOME="$WORK" PASS=sesame

# These give the passphrase that a person would type.
cat >typist <<'END'
rsakey() {
    [ "$1" = generate ] || set -- "$@" --pass env:PASS
    command rsakey "$@"
}
rsadecmt() { command rsadecmt "$@" --pass env:PASS; }
rsarecrypt() { command rsarecrypt "$@" --pass env:PASS --new-pass env:PASS; }
END

# recipe HEADING N: prints the block.
recipe() {
    [ -e "used/$1.$2" ] || mv "recipes/$1.$2" used
    cat "used/$1.$2"
}

# run_recipe HEADING N [STATUS]: runs it under `exits`, with its standard output in `printed`.
run_recipe() {
    recipe "$1" "$2" >block
    exits "${3:-0}" no_terminal sh -ec '. ./typist; . ./block' >printed
}

make_keys() {
    run_recipe 'Make the keys' 1
    cp backup.pub escrow.pub etc/backup
    run_recipe 'Make the keys' 2
}
