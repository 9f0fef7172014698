#!/usr/bin/env bash
# Usage: script.sh WORLDRING
#
# scripts/cluster serves the sample, keeps its database if told to, and leaves nothing behind.

set -euo pipefail
program=$1 root=$(dirname "$0")/../.. cluster=''
work=$(mktemp -d)
chmod 711 "$work"
mkdir -m 711 "$work/tmp"
trap '[[ ! $cluster ]] || kill $cluster; wait; rm -rf "$work"' EXIT

fail() {
    cat "$work/log" >&2
    echo "$*" >&2
    exit 1
}

# Starts a pool, and has one guest give the commands on standard input.
play() {
    : >"$work/out"
    TMPDIR=$work/tmp env --default-signal=INT "$root/scripts/cluster" --port 0 --dir "$work/kept" \
        --program "$program" --set limits.overload_percent=0 >>"$work/out" 2>"$work/log" </dev/null &
    cluster=$!
    until address=$(sed -n 's/^listening on //p' "$work/out") && [[ $address ]]; do
        kill -0 $cluster || fail "the pool did not start"
        sleep 0.05
    done
    { echo guest 000102030405060708090a0b0c0d0e0f && cat; } |
        "$program" client "$address" --quiet >"$work/played" || fail "the client failed"
}

# stop SIGNAL
stop() {
    local pid pids
    mapfile -t pids < <(sed -n 's/.*, as process \([0-9]*\).*/\1/p' "$work/log")
    ((${#pids[@]} == 5)) || fail "expected two services and three servers"
    kill "-$1" "$cluster"
    wait "$cluster" || fail "the script ended with $?"
    cluster=''
    for pid in "${pids[@]}"; do
        ! kill -0 "$pid" 2>/dev/null || fail "process $pid is still there"
    done
    [[ ! $(ls -A "$work/tmp") ]] || fail "temporary files are left"
}

play <<<$'play Ada\ndrop sword'
grep -q '^handoff' "$work/played" || fail "no handoff: $(<"$work/played")"
grep -q '^outcome result=ok' "$work/played" || fail "nothing dropped: $(<"$work/played")"
stop INT

play <<<'select Ada'
grep -q '^item.*potion' "$work/played" || fail "Ada was not kept: $(<"$work/played")"
! grep -q '^item.*sword' "$work/played" || fail "the sword is back"
stop TERM
