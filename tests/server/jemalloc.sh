#!/usr/bin/env bash
# Usage: jemalloc.sh PROGRAM
#
# Checks that the program's malloc is jemalloc's, which takes being loaded before the C library.
set -euo pipefail

needed=$(readelf --dynamic "$1" | grep -oE '\[lib(jemalloc|c)\.so')
if [[ $needed != '[libjemalloc'* ]]; then
    echo "$1 does not load jemalloc before the C library"
    exit 1
fi
