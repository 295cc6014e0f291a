# shellcheck shell=bash
# The commands of docs/backups.md, with this folder as the root, small keys and small volumes.
# Sourced after lib.sh. The Nth block under a heading is in "recipes/HEADING.N" until it is used.
mkdir -p recipes used etc/backup
sed "s|/etc/backup|$WORK&|g; s|/var/backups|$WORK|; s|-C / |-C $WORK |; s|/usr/local/bin|$BIN|
    s/ --pass ask/ --bits 2048 --pass env:PASS/; s/split -b 4G/split -b 1M/
    s/^chown postgres/chown $(id -u)/" "$ROOT/docs/backups.md" |
    awk '/^```/ { count += inside = !inside; next }
        inside { print >("recipes/" heading "." count); next }
        /^##+ / { sub(/^#+ /, ""); heading = $0; count = 0 }'
export HOME="$WORK" PASS=sesame
CRON_ENVIRONMENT=()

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

# run_crontab HEADING N [STATUS]: runs the block's last line as cron would, which is with these
# variables alone and only as far as the first percent sign. CRON_ENVIRONMENT may add variables.
run_crontab() {
    local command
    command=$(recipe "$1" "$2" | tail -n 1 | cut -d ' ' -f 7- | cut -d % -f 1)
    exits "${3:-0}" no_terminal env -i HOME="$HOME" PATH=/usr/bin:/bin \
        ASAN_OPTIONS="$ASAN_OPTIONS" "${CRON_ENVIRONMENT[@]}" /bin/sh -c "$command"
}

make_keys() {
    run_recipe 'Make the keys' 1
    cp backup.pub escrow.pub etc/backup
    run_recipe 'Make the keys' 2
}
