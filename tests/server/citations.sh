#!/usr/bin/env bash
# Usage: citations.sh PAGE
#
# Run at the root of the tree. Fails if a row of one of the page's tables under "Promised" cites
# nothing, or if the page cites a test, a check of the simulator or a fault that does not exist.

set -euo pipefail

page=$1 status=0

complain() {
    echo "$page: $*" >&2
    status=1
}

# cited PATTERN: the part of each match that follows \K.
cited() {
    grep -oP -- "$1" "$page" | sort -u
}

test_pattern='\x60\K[a-z0-9]+(_[a-z0-9]+){4,}(?=\x60)'
check_pattern='sim: \x60\K[a-z_]+'
fault_pattern='crash: \x60\K[a-z_]+'

tests=$(cited "$test_pattern") checks=$(cited "$check_pattern") faults=$(cited "$fault_pattern")
for name in $tests; do
    grep -rqw --include='*_test.c' --include='*.sh' -- "$name" tests || complain "no test $name"
done
for name in $checks; do
    [[ -f tests/sim/checks/$name.c ]] || complain "no check $name"
done
for name in $faults; do
    grep -qF "\"$name\"" tests/crash/faults.c || complain "no fault $name"
done

if sed -n '/^## Promised/,/^## /p' "$page" | grep '^| ' | grep -v '^| Promise ' |
    grep -vP -- "$test_pattern|$check_pattern|$fault_pattern" >&2; then
    complain "those promises cite nothing"
fi
exit $status
