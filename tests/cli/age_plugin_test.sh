#!/usr/bin/env bash
# age plugins, with one of our own that age accepts too.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/age_lib.sh"
. "$ROOT/tests/cli/process_lib.sh"
use_plugin pad
export PLUGIN_LOG=$WORK/log

bytes=000102030405060708090a0b0c0d0e0f
age-plugin-pad --encode age1pad $bytes >pad.pub
age-plugin-pad --encode AGE-PLUGIN-PAD- $bytes >pad
age-plugin-pad --encode AGE-PLUGIN-PAD- ff$bytes >other
new_identity id
noise 1000 >plain

check "both directions, against age"
interoperates pad.pub pad plain
quietly rsaenc -k pad -k id.pub -i plain -o sealed
age -d -i pad sealed | same - plain
quietly rsadec -k other -k pad -i sealed | same - plain
exits 3 rsadec -k other -i sealed
said 'for another key \(example.org/pad, X25519\)'

check "a plugin is not run where a key of our own will do, and only once beside a locked key"
: >log
quietly rsadec -k pad -k id -i sealed | same - plain
equal "$(size_of log)" 0
ssh-keygen -q -N sesame -a 1 -t ed25519 -f locked
quietly no_terminal rsadec -k pad -k locked -i sealed | same - plain
equal "$(grep -c identity-v1 log)" 1

check "without a terminal, a message is shown, --pass answers for a PIN, and questions fail"
: >log
PIN=1234 PLUGIN_DOES='grease message pin name confirm' \
    exits 0 no_terminal rsadec -k pad --pass env:PIN -i sealed | same - plain
said 'age-plugin-pad: Touch the token \\x1b\[2J'
equal "$(tr '\n' , <log)" "--age-plugin=identity-v1,unheard-of: unsupported,msg: ok,\
request-secret: ok 1234,request-public: fail,confirm: fail,file-key: ok,"
PLUGIN_DOES=pin exits 3 no_terminal rsadec -k pad -i sealed
said 'give the answer with --pass'
said 'pad: age-plugin-pad reports: wrong PIN'

check "on a terminal, a person answers"
: >log
PLUGIN_DOES='pin name confirm confirm' on_terminal 'rsadec -k pad -i sealed -o opened' \
    'Enter the PIN: ' '1234\nsecond\nwhat\n2\n1\n'
same opened plain
contains 'Insert it \[1 = Plugged in, 2 = Skip\]' screen
contains 'request-public: ok second,confirm: ok no,confirm: ok yes' <<<"$(tr '\n' , <log)"

check "labels decide which recipients go together"
PLUGIN_DOES=postquantum quietly rsaenc --pq -k pad.pub -k other -i plain -o ours.age
exits 3 rsaenc --pq -k pad.pub -i plain
said 'not post-quantum'
PLUGIN_DOES=postquantum exits 3 rsaenc -k pad.pub -k id.pub -i plain
said 'cannot be mixed'
PLUGIN_DOES=private exits 3 rsaenc -k pad.pub -k other -i plain
said 'forbids mixing'

check "a plugin that fails is a clean error, and the old file stays"
echo yesterday >old
while read -r deed text; do
    PLUGIN_DOES=$deed exits 3 rsaenc -k pad.pub -i plain -o old
    said "$text"
done <<'END'
error reports: the token is not plugged in
die ended before it was done: .*status 7
crash ended before it was done: .*signal 9
leave ended before it was done
give-up did not encrypt
nonsense breaks the plugin protocol
endless breaks the plugin protocol
chatter more than 2048 commands
other-file for another file
END
PLUGIN_DOES=short-key exits 3 rsadec -k pad -i sealed -o old
said 'file key is malformed'
PLUGIN_DOES=wrong-key exits 1 rsadec -k pad -i sealed -o old
said 'header fails its integrity check'
RSAUTL_PLUGIN_TIMEOUT=2 PLUGIN_DOES=hang exits 6 rsadec -k pad -i sealed -o old
said 'has not finished in 2 s'
tail -n 1 log >plugin.pid
ended plugin
equal "$(cat old)" yesterday

check "a plugin does not outlive a program that is killed"
: >log
PLUGIN_DOES=hang in_background rsadec -k pad -i sealed
wait_until grep -q '^[0-9]' log
tail -n 1 log >plugin.pid
dies_of KILL
will_end plugin

check "a plugin comes only from the absolute folders of the PATH"
age-plugin-pad --encode age1near $bytes >near.pub
mkdir folder
ln -s "$ROOT/tests/cli/age_plugin.py" age-plugin-near
ln -s "$ROOT/tests/cli/age_plugin.py" folder/age-plugin-near
PATH=.::folder:$PATH exits 3 rsaenc -k near.pub -i plain
said 'the key needs age-plugin-near'
PATH=$WORK/folder:$PATH quietly rsaenc -k near.pub -i plain -o ours.age
for name in 'x/../age-plugin-near' 'a;b'; do
    exits 3 rsaenc -k "$(age-plugin-pad --encode "age1$name" $bytes)" -i plain
    said 'names no plugin'
done

check "a missing plugin does not keep another from opening the file"
age-plugin-pad --encode AGE-PLUGIN-MISSING- $bytes >missing
quietly rsadec -k missing -k pad -i sealed | same - plain
exits 3 rsadec -k missing -i sealed
said 'missing: the key needs age-plugin-missing'

check "rsakey says what it can without running the plugin"
quietly rsakey public -k pad.pub | same - pad.pub
quietly rsakey info -k pad | contains '^key: +age-plugin-pad$'
exits 3 rsakey public -k pad
said 'only age-plugin-pad knows'
