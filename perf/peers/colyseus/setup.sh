# shellcheck shell=bash
# Shared by run and check: finds Node.js, installs the pinned packages and enters this folder.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/common.sh"

peer=$root/perf/peers/colyseus

require_node() {
    has_node 22 && return
    PATH=$peer/.node/bin:$PATH
    has_node 22 && return
    command -v micromamba >/dev/null || fail "install Node.js 22 or later, with npm, or micromamba"
    say "installing Node.js 22"
    micromamba create -q -y -p "$peer/.node" -c conda-forge nodejs=22 >&2
    hash -r
    has_node 22 || fail "could not install Node.js. Install version 22 or later, with npm"
}

require_packages() {
    cd "$peer" || exit
    require_node
    npm_install "$peer"
}
