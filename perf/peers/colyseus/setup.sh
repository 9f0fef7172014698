# shellcheck shell=bash
# Shared by run and check: finds Node.js, installs the pinned packages and enters this folder.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/common.sh"

peer=$root/perf/peers/colyseus

has_node() {
    local version
    version=$(node --version 2>/dev/null) && [[ $version =~ ^v([0-9]+) ]] &&
        ((BASH_REMATCH[1] >= 22))
}

require_node() {
    has_node && return
    PATH=$peer/.node/bin:$PATH
    has_node && return
    command -v micromamba >/dev/null || fail "install Node.js 22 or later, with npm, or micromamba"
    say "installing Node.js 22"
    micromamba create -q -y -p "$peer/.node" -c conda-forge nodejs=22 >&2
    hash -r
    has_node || fail "could not install Node.js. Install version 22 or later, with npm"
}

require_packages() {
    cd "$peer" || exit
    require_node
    cmp -s package-lock.json node_modules/.installed && return
    say "installing Colyseus"
    npm ci --ignore-scripts --include=dev >&2
    cp package-lock.json node_modules/.installed
}
