# shellcheck shell=bash
# For tests of data after the end of a message. Sourced after lib.sh.

# survives_padding KEY MESSAGE PLAIN COUNT...: with each count of zeros after the message, and then
# with another byte too, all of the plaintext is given, and the error says where the message ends.
survives_padding() {
    local zeros ending
    ending="after the end of the message, which is at offset $(size_of "$2")\$"
    for zeros in "${@:4}"; do
        cp "$2" padded
        truncate -s +"$zeros" padded
        exits 1 rsadecmt -k "$1" -i padded >restored
        said " $zeros bytes of zeros $ending"
        same "$3" restored
    done
    printf x >>padded
    dd if=padded status=none | exits 1 rsadec -k "$1" >restored
    said "trailing data $ending"
    same "$3" restored
}
