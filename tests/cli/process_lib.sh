# shellcheck shell=bash
# For tests that start and stop processes. Sourced after lib.sh.

# `idle NAME` is a command that writes its process ID to the file NAME.pid and then waits.
mkdir helpers
cat >helpers/idle <<'END'
#!/bin/sh
echo $$ >"$1.pid"
exec sleep 100
END
chmod +x helpers/idle
PATH=$WORK/helpers:$PATH

# started NAME...
started() {
    local name
    for name in "$@"; do
        wait_until test -s "$name.pid"
    done
}

# has_ended NAME
has_ended() {
    local state
    state=$(ps -o state= -p "$(cat "$1.pid")") || return 0
    [ "$state" = Z ]
}

# ended NAME...: they have ended by now.
ended() {
    local name
    for name in "$@"; do
        has_ended "$name" || fail "$name is still running"
        rm "$name.pid"
    done
}

# will_end NAME...
will_end() {
    local name
    for name in "$@"; do
        wait_until has_ended "$name"
    done
    ended "$@"
}

# in_background COMMAND...: as $pid, and without the ignored signals of a background job.
in_background() {
    env --default-signal "$@" &
    pid=$!
}

# dies_of SIGNAL: sends it to $pid, and expects it to be the cause of death.
dies_of() {
    kill -s "$1" "$pid"
    exits $((128 + $(kill -l "$1"))) wait "$pid"
}

# on_terminal COMMAND PROMPT KEYS: runs it on a pseudo-terminal, and types the keys once the prompt
# is shown. The file `screen` gets what was shown, then the exit status and the terminal's modes.
on_terminal() {
    : >screen
    # shellcheck disable=SC2094 # the typist watches the screen
    {
        wait_until grep -q "$2" screen
        printf %b "$3"
        wait_until grep -q '^finished' screen
    } | SHELL=/bin/sh env --default-signal=INT script -qefc \
        "trap : INT; $1; status=\$?; echo; echo status \$status; stty -a; echo finished" /dev/null >>screen
}

# `ask` is a command that asks on the terminal as ssh does, and prints the answer.
cat >helpers/ask <<'END'
#!/bin/sh
stty -echo </dev/tty
printf 'Password: ' >/dev/tty
: >asking
read -r answer </dev/tty
stty echo </dev/tty
echo "$answer"
END
chmod +x helpers/ask
