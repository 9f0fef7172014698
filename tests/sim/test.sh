#!/usr/bin/env bash
# Usage: tests/sim/test.sh WORLDRING_SIM CASE
#
# Runs one of the functions below, in an empty folder.
set -euo pipefail

sim=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
    cat out err >&2
    echo "failed: $*" >&2
    exit 1
}

# run STATUS ARGUMENT...: leaves what it printed in `out` and `err`.
run() {
    local status=0
    "$sim" "${@:2}" >out 2>err || status=$?
    ((status == $1)) || fail "${*:2}: exited with $status, not $1"
}

has() {
    grep -Eq -- "$2" "$1" || fail "no match for $2"
}

digest() {
    run 0 --seconds 3 --clients 8 "$@"
    tail -n 1 out
}

each_world_passes() {
    run 0 --runs 4 --seconds 15 --alone --json
    has out '"pools":0,'
    has out '"runs":4,"failures":0,"simulated_seconds":([6-9]|[1-9][0-9])[0-9],"digest":"[0-9a-f]{16}"}$'
    run 0 --runs 4 --seconds 15 --pool --json
    has out '"pools":4,'
}

everything_tallied_happens() {
    run 0 --runs 32 --json
    local idle
    idle=$(sed 's/},.*//' out | grep -Eo '"[a-z_]+":0\b' || true)
    [[ -z $idle ]] || fail "these never happened: $idle"
}

the_digest_follows_from_the_seeds() {
    local first again other layout
    first=$(digest --runs 4)
    again=$(digest --runs 4 --jobs 3)
    other=$(digest --runs 4 --seed 2)
    [[ $first == digest* && $first == "$again" ]] || fail "$first, and then $again"
    [[ $first != "$other" ]] || fail "other seeds gave the same $first"

    for layout in --pool --alone; do
        first=$(digest --seed 2 $layout)
        again=$(digest --seed 2 $layout --trace)
        [[ $first == "$again" ]] || fail "tracing changed the run $layout"
    done
    has err 'puts item [0-9]+ \([0-9]+ coin\) in "bag" of character'
}

write_world() {
    mkdir -p 'my world/scripts'
    cat >'my world/world.json' <<'END'
{"default_map": "isle", "starting_gold": 500, "item_types": {"fig": {"stack": 9}},
 "creatures": {"grocer": {}},
 "maps": {"isle": {"kind": "open", "width": 12, "height": 12,
                   "spawns": [{"creature": "grocer", "x": 2, "y": 2}]}}}
END
    cat >'my world/scripts/shop.lua' <<'END'
worldring.on("interact", "grocer", function(_, player)
  player:menu("Figs?", {{"Yes", function() player:take_gold(2) player:give("fig") end}})
end)
worldring.on("message", "haggle", function() error("no haggling") end)
END
}

a_users_world_is_played() {
    write_world
    run 0 --world 'my world' --runs 8 --clients 6 --seconds 10
    has out 'purchases +[1-9]'
    has err 'scripts/shop.lua:4: no haggling'

    echo 'nonsense(' >>'my world/scripts/shop.lua'
    run 1 --world 'my world'
    has err '^my world/scripts/shop.lua:[0-9]+:'
    run 1 --world nowhere
    has err '^nowhere/world.json: No such file'
}

# The kernel kills the run after a second of CPU time. Its parent has used next to none.
a_run_that_dies_names_its_seed() {
    write_world
    ulimit -c 0 -t 1
    run 1 --world 'my world' --seed 7 --pool --seconds 86400 --json
    has err '^seed 7 failed at [0-9.]+ s in the world my world: it died of signal'
    has err "replay: .*worldring-sim'? --seed 7 --world 'my world' --pool --seconds 86400 --trace$"
    has out '"runs":1,"failures":1,'
}

bad_arguments_are_refused() {
    run 0 --help
    has out '^Usage: worldring-sim'
    run 2 --runs 0
    has err "^worldring-sim: --runs: must be 1 to [0-9]+, not '0'"
    run 2 --seed -1
    run 2 --seed 99999999999999999999
    run 2 --clients 20x
    run 2 --jobs
    run 2 --alone --pool
    has err 'exclude each other'
    run 2 --nonsense
    run 2 extra
}

"$2"
