#!/usr/bin/env bash
# Runs the recipes of docs/backups.md against PostgreSQL, an S3 server and sshd, which it starts on
# loopback, on good nights and with a dump that dies midway. It needs root, for sshd and to run
# PostgreSQL as another user.
# shellcheck disable=SC2016 # the commands' own shells expand these
. "$(dirname "$0")/../cli/lib.sh"
[ "$(id -u)" -eq 0 ] || skip "needs root, to start the servers"
. "$ROOT/scripts/packages.sh"
need_packages 'postgresql openssh-server systemd python3'
# Debian 12's rclone has no S3 server.
RCLONE=${RCLONE:-$ROOT/build-peers/rclone}
[ -x "$RCLONE/bin/rclone" ] || need_conda "$RCLONE" rclone
. "$ROOT/tests/cli/recipes_lib.sh"
. "$ROOT/tests/cli/process_lib.sh"

ROWS=500000
POSTGRES=$(find /usr/lib/postgresql -mindepth 2 -maxdepth 2 -name bin | sort -V | tail -n 1)
PATH=$WORK/helpers:$POSTGRES:$RCLONE/bin:$PATH
chmod 755 .

as_nobody() {
    setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

start_postgres() {
    install -d -o 65534 postgres
    as_nobody initdb -N -A trust -U tester postgres/data >/dev/null
    export PGHOST=$WORK/postgres PGUSER=tester
    at_exit "as_nobody pg_ctl -s -D '$WORK/postgres/data' -m immediate stop"
    as_nobody pg_ctl -s -D postgres/data -l postgres/log -w start \
        -o "-F -k '$PGHOST' -c listen_addresses=''"
    createdb db
    psql -q db -c "create table items as
        select n, md5(n::text) a, md5((-n)::text) b from generate_series(1, $ROWS) n"
}

start_s3() {
    mkdir -p s3/backups
    export RCLONE_CONFIG=$WORK/rclone.conf
    : >"$RCLONE_CONFIG"
    rclone serve s3 --addr 127.0.0.1:0 --auth-key tester,secret s3 2>s3.log &
    at_exit "kill $!"
    wait_until grep -qs 'http://127.0.0.1:[0-9]' s3.log
    printf '%s\n' '[s3]' 'type = s3' 'provider = Rclone' 'env_auth = false' 'region = us-east-1' \
        'access_key_id = tester' 'secret_access_key = secret' \
        "endpoint = $(grep -om1 'http://127.0.0.1:[0-9]*' s3.log)" >"$RCLONE_CONFIG"
}

# `ssh vault` starts in the folder `vault`.
start_sshd() {
    local port
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    mkdir -p ssh vault /run/sshd
    ssh-keygen -q -t ed25519 -N '' -f ssh/host
    ssh-keygen -q -t ed25519 -N '' -f ssh/user
    ssh-keygen -q -t ed25519 -N sesame -f ssh/locked
    cat ssh/user.pub ssh/locked.pub >ssh/authorized
    echo "vault $(cat ssh/host.pub)" >ssh/known
    printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $WORK/ssh/host" 'PidFile none' \
        "AuthorizedKeysFile $WORK/ssh/authorized" 'StrictModes no' 'PasswordAuthentication no' \
        "ForceCommand cd $WORK/vault && eval \"\$SSH_ORIGINAL_COMMAND\"" >ssh/server
    /usr/sbin/sshd -D -e -f "$WORK/ssh/server" 2>ssh/log &
    at_exit "kill $!"
    wait_until grep -qs 'Server listening' ssh/log
    printf '%s\n' 'HostName 127.0.0.1' "Port $port" 'HostKeyAlias vault' 'IdentitiesOnly yes' \
        'IdentityAgent none' "UserKnownHostsFile $WORK/ssh/known" >ssh/client
    printf '#!/bin/sh\nexec %s -F %s -i %s "$@"\n' "$(command -v ssh)" "$WORK/ssh/client" \
        "$WORK/ssh/\${IDENTITY:-user}" >helpers/ssh
    chmod +x helpers/ssh
}

# With FAULT set, the real pg_dump is cut off after 25 MB, when the upload is well under way. Then
# `dump` fails it, and `kill` sends SIGKILL to the rsaencmt that started it.
cat >helpers/pg_dump <<END
#!/bin/sh
[ -n "\${FAULT:-}" ] || exec $POSTGRES/pg_dump "\$@"
$POSTGRES/pg_dump "\$@" 2>/dev/null | head -c 25000000
sleep 2
[ "\$FAULT" = kill ] || exit 1
kill -s KILL \$(ps -o ppid= -p \$PPID)
exec sleep 100
END
chmod +x helpers/pg_dump

# in_db DATABASE: a digest of its rows, or "none".
in_db() {
    if [ "$(psql -At "$1" -c "select count(*) from pg_tables where tablename = 'items'")" = 0 ]; then
        echo none
    else
        psql -At "$1" -c "select count(*), md5(string_agg(n || a || b, '' order by n)) from items"
    fi
}

fresh_trial() {
    dropdb --if-exists trial 2>/dev/null
    createdb trial
}

# restores FILE
restores() {
    fresh_trial
    quietly rsadecmt -k backup.pem --pass env:PASS --zstd -i "$1" \
        --to 'psql -1 -v ON_ERROR_STOP=1 trial' >printed
    equal "$(in_db trial)" "$expected"
}

# survives_bad_nights FILE RUN...: RUN, which takes the status to expect, must leave FILE as it is.
survives_bad_nights() {
    local file=$1
    shift
    cp "$file" before
    FAULT=dump "$@" 5
    FAULT='kill' "$@" 137
    # An upload that had seen the end of its input would have been renamed by now.
    sleep 2
    same "$file" before
}

start_postgres
start_s3
start_sshd
make_keys
expected=$(in_db db)
contains "^$ROWS\|" <<<"$expected"

check "the nightly job, from the cron line and in cron's environment"
recipe 'Write the nightly job' 1 >etc/backup/nightly
chmod +x etc/backup/nightly
# nightly STATUS
nightly() {
    CRON_ENVIRONMENT=(PATH="$WORK/helpers:$RCLONE/bin:/usr/bin:/bin" PGHOST="$PGHOST"
        PGUSER="$PGUSER" RCLONE_CONFIG="$RCLONE_CONFIG" FAULT="${FAULT:-}")
    run_crontab 'Run it every night' 1 "$1"
}
nightly 0
lacks . .stderr
contains '"status": ?0' db-backup.json
stored=s3/backups/db-$(date +%a).sql.zst.gpg
equal "$(ls s3/backups/*)" "$stored"

check "a dump that dies, or SIGKILL, leaves the copy in S3 alone"
survives_bad_nights "$stored" nightly
contains '"status": ?5' db-backup.json

check "so does a dump of a database that has been emptied"
psql -q postgres -c 'alter database db rename to kept' -c 'create database db'
nightly 1
same "$stored" before
psql -q postgres -c 'drop database db' -c 'alter database kept rename to db'

check "systemd accepts the service and the timer"
recipe 'Run it every night' 2 >backup.service
recipe 'Run it every night' 3 >backup.timer
quietly systemd-analyze verify ./backup.service ./backup.timer

check "the restore"
[ "$(date +%a)" = Mon ] || rclone copyto "s3:${stored#s3/}" s3:backups/db-Mon.sql.zst.gpg
run_recipe 'Test the restore' 1
equal "$(in_db trial)" "$expected"

check "a cut or damaged file restores nothing, where a plain pipe commits a part"
head -c $(($(size_of "$stored") * 2 / 3)) "$stored" >cut-off
cp "$stored" damaged
flip_bit damaged $(($(size_of damaged) - 1))
fresh_trial
for file in cut-off damaged; do
    exits 1 rsadecmt -k backup.pem --pass env:PASS --zstd -i $file \
        --to 'psql -1 -v ON_ERROR_STOP=1 trial' >printed
    contains 'CREATE TABLE' printed
    equal "$(in_db trial)" none
done
exits 1 rsadecmt -k backup.pem --pass env:PASS --zstd -i cut-off | sed '$d' | psql -q -1 trial >printed
contains '^[0-9]+\|' <<<"$(in_db trial)"

check "nor does one whose rsadecmt is killed"
fresh_trial
mkfifo feed
in_background rsadecmt -k backup.pem --pass env:PASS --zstd -i feed \
    --to 'echo $$ >psql.pid; exec psql -1 -v ON_ERROR_STOP=1 trial' >printed
exec 8>feed
cat cut-off >&8
wait_until grep -q 'CREATE TABLE' printed
dies_of KILL
exec 8>&-
will_end psql
equal "$(in_db trial)" none

check "an error in psql is exit 5"
psql -q trial -c 'create table items ()'
exits 5 rsadecmt -k backup.pem --pass env:PASS --zstd -i "$stored" \
    --to 'psql -1 -v ON_ERROR_STOP=1 trial' >printed

check "a pipeline under pipefail"
run_recipe 'Write the nightly job' 2
restores db.sql.zst.gpg
cp db.sql.zst.gpg before
FAULT=dump run_recipe 'Write the nightly job' 2 5
same db.sql.zst.gpg before

check "rclone to a folder, which it overwrites in place"
mkdir folder
# to_folder STATUS
to_folder() {
    exits "$1" rsaencmt -k backup.pub --zstd --min-size 1M --report last.json \
        --to 'rclone rcat folder/db.part && rclone moveto folder/db.part folder/db.gpg' -- pg_dump db
}
to_folder 0
survives_bad_nights folder/db.gpg to_folder
restores folder/db.gpg

check "ssh"
run_recipe 'Send it elsewhere' 1
survives_bad_nights vault/db.sql.zst.gpg run_recipe 'Send it elsewhere' 1
test -s vault/db.part
quietly rsacheck vault/db.sql.zst.gpg
restores vault/db.sql.zst.gpg

check "a rename on the far side is not protected, as the page says"
FAULT=dump exits 5 rsaencmt -k backup.pub --to "ssh vault 'cat >part && mv part renamed'" -- pg_dump db
wait_until test -e vault/renamed

check "ssh asks on the terminal, at either end"
export IDENTITY=locked
on_terminal "rsaenc -k backup.pub -i before --to \"ssh vault 'cat >asked'\"" passphrase 'sesame\n'
contains '^status 0' screen
on_terminal 'rsaenc -k backup.pub -f pgp -o fetched -- ssh vault cat asked' passphrase 'sesame\n'
contains '^status 0' screen
rsadec -k backup.pem --pass env:PASS -i fetched | rsadec -k backup.pem --pass env:PASS | same - before

check "volumes"
FAULT=dump run_recipe 'Send it elsewhere' 2 5
FAULT='kill' run_recipe 'Send it elsewhere' 2 137
test -s db.part/ab
absent "db-$(date +%F)"
run_recipe 'Send it elsewhere' 2
cat db-????-??-??/* | restores -
rm db-????-??-??/ac
cat db-????-??-??/* >gapped
exits 1 rsadecmt -k backup.pem --pass env:PASS -i gapped --verify

check "a consumer that we may not kill never sees the end of its input"
mkdir -m 777 stranger
exits 5 setpriv --bounding-set -kill rsaenc -k backup.pub --to \
    'setpriv --reuid=65534 sh -c "echo \$\$ >stranger/it.pid; while read -r _; do :; done; : >stranger/end"' \
    -- sh -c 'until [ -s stranger/it.pid ]; do sleep .01; done; exit 1'
said 'could not be killed'
sleep 1
absent stranger/end
kill "$(cat stranger/it.pid)"
will_end stranger/it

check "the shortest form of the job, and back into a new database of the same name"
mkdir short
cd short
rsakey generate rsa -o backup.pem
rsakey public -k backup.pem -o backup.pub
exits 0 no_terminal rsaencmt -k backup.pub --zstd --min-size 1M --report last.json \
    --to 'rclone rcat s3:backups/db.part && rclone moveto s3:backups/db.part s3:backups/db.sql.zst.gpg' -- pg_dump db
rclone copy s3:backups/db.sql.zst.gpg .
dropdb db
createdb db
quietly no_terminal rsadecmt -k backup.pem --zstd -i db.sql.zst.gpg \
    --to 'psql -1 -v ON_ERROR_STOP=1 db' >printed
equal "$(in_db db)" "$expected"
