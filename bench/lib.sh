# shellcheck shell=sh
# Sourced by the benchmarks. Its functions keep their notes in the working folder.

# race TITLE MIB [NAME COMMAND]...: the first is ours. A peer's NAME is empty when it is missing.
# The commands take turns RUNS times, and each time shown is the median.
race() {
    printf '\n%-44s %9s %9s %9s\n' "$1" seconds MB/s 'we are'
    size=$2
    shift 2
    printf '%s\t%s\n' "$@" | grep -v "^$(printf '\t')" >entries
    rm -f times.*
    for _ in $(seq "$RUNS"); do
        while IFS=$(printf '\t') read -r name command; do
            start=$(date +%s%N)
            eval "$command" </dev/null >/dev/null
            echo $(($(date +%s%N) - start)) >>"times.$name"
        done <entries
    done
    cut -f 1 entries | while read -r name; do
        printf '%s\t%s\n' "$name" "$(sort -n "times.$name" | sed -n "$(((RUNS + 1) / 2))p")"
    done | awk -F '\t' -v size="$size" 'NR == 1 { ours = $2 } {
        printf "  %-42s %9.3f %9.0f %8.2fx\n", $1, $2 / 1e9, size * 1048576e3 / $2, $2 / ours }'
}

# peak NAME COMMAND...: notes its largest resident size.
peak() {
    name=$1
    shift
    command time -f "%M $name" -a -o peaks "$@"
}

show_peaks() {
    awk '{ size = $1; $1 = ""; printf " %-43s %9.1f\n", $0, size / 1024 }' peaks
    rm peaks
}
