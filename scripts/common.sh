# shellcheck shell=bash
# Shared by the scripts in this folder. Source it; progress goes to standard error.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Each line is a Debian package, then a command that succeeds if what it provides is there.
declare -A needs=(
    [build]='
        gcc                 command -v cc
        libc6-dev           has_header stdio.h
        cmake               command -v cmake
        ninja-build         command -v ninja
        pkg-config          command -v pkg-config
        liburing-dev        pkg-config liburing
        libxxhash-dev       pkg-config libxxhash
        libutf8proc-dev     pkg-config libutf8proc
        libsodium-dev       pkg-config libsodium
        libssl-dev          pkg-config libssl
        libjansson-dev      pkg-config jansson
        libinih-dev         pkg-config inih
        libexpat1-dev       pkg-config expat
        zlib1g-dev          pkg-config zlib
        libzstd-dev         pkg-config libzstd
        liblua5.4-dev       has_lua
        librocksdb-dev      has_header rocksdb/c.h
        libpq-dev           pkg-config libpq
        libnats-dev         pkg-config libnats
        libmicrohttpd-dev   pkg-config libmicrohttpd
        libevent-dev        pkg-config libevent_extra
        esbuild             command -v esbuild
        libjemalloc-dev     pkg-config jemalloc'
    [test]='
        libcmocka-dev       pkg-config cmocka
        binutils            command -v nm
        patch               command -v patch
        prometheus          has_promtool
        dpkg-dev            can_package dpkg-shlibdeps
        file                can_package file'
    [services]='
        postgresql          postgres_folder
        nats-server         nats_program
        openssl             command -v openssl'
    [python]='
        python3             has_python'
    [node]='
        nodejs              has_node 18
        npm                 command -v npm
        openssl             command -v openssl'
    [browser]='
        chromium            has_chromium'
    [sanitize]='
        clang               command -v clang
        libclang-rt-dev     has_sanitizers
        llvm                command -v llvm-symbolizer'
    [lint]='
        git                 command -v git
        clang               command -v clang
        clang-format        command -v clang-format
        clang-tidy          command -v clang-tidy
        flake8              command -v flake8
        mypy                command -v mypy
        shellcheck          command -v shellcheck'
)

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

fail() {
    say "$@"
    exit 1
}

# A script's help is the comment that follows its first line.
print_help() {
    sed -n '2,/^$/s/^# \{0,1\}//p' "$0"
}

help_if_asked() {
    local argument
    for argument; do
        if [[ $argument == --help || $argument == -h ]]; then
            print_help
            exit 0
        fi
    done
}

wrong_usage() {
    print_help >&2
    exit 2
}

has_lua() {
    pkg-config lua5.4 || pkg-config lua-5.4 || pkg-config 'lua >= 5.4'
}

# Only Debian's relatives build a package.
can_package() {
    ! is_debian || command -v "$1"
}

has_header() {
    cc -E -x c - <<<"#include <$1>"
}

has_python() {
    python3 -c 'import statistics, sys; sys.exit(sys.version_info < (3, 11))'
}

# has_node MAJOR_VERSION
has_node() {
    local version
    version=$(node --version 2>/dev/null) && [[ $version =~ ^v([0-9]+) ]] &&
        ((BASH_REMATCH[1] >= $1))
}

has_sanitizers() {
    compgen -G "$(clang --print-runtime-dir)/libclang_rt.asan*"
}

# Prints where PostgreSQL's server programs are. Debian keeps them off the path.
postgres_folder() {
    local initdb
    initdb=$(command -v initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -1)
    [[ $initdb ]] && dirname "$(readlink -f "$initdb")"
}

nats_program() {
    PATH=$PATH:/usr/sbin command -v nats-server
}

has_chromium() {
    [[ ${CHROMIUM:-} ]] || command -v chromium || command -v chromium-browser
}

has_promtool() {
    PATH=$PATH:$root/build-tools command -v promtool
}

# Takes the one program out of its package, since installing that would start a monitoring server.
unpack_promtool() (
    local package=prometheus
    ! apt-cache show promtool 2>/dev/null | grep -q '^Package:' || package=promtool
    mkdir -p "$root/build-tools" && cd "$root/build-tools" &&
        apt-get -q -o APT::Sandbox::User=root download $package &&
        dpkg-deb --fsys-tarfile ./*.deb | tar -x --strip-components=3 ./usr/bin/promtool &&
        rm ./*.deb
)

# missing_packages NEED...
missing_packages() {
    local need words
    for need; do
        while read -r -a words; do
            ((${#words[@]} == 0)) || "${words[@]:1}" &>/dev/null || echo "${words[0]}"
        done <<<"${needs[$need]}"
    done | sort -u
}

is_debian() {
    command -v apt-get >/dev/null && grep -Eqs '^ID(_LIKE)?=.*(debian|ubuntu)' /etc/os-release
}

apt_install() {
    local sudo=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120)
    local by_hand="apt-get update && apt-get install $*"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "there is no sudo here. As root, run: $by_hand"
        sudo=(sudo) apt=(sudo "${apt[@]}")
    fi
    # One unreachable source fails the update, though the packages may well come from another.
    "${apt[@]}" update >&2 </dev/null || say "apt-get update failed; trying to install anyway"
    if [[ " $* " == *" prometheus "* ]]; then
        unpack_promtool >&2 </dev/null || fail "could not fetch promtool. Put one on the PATH."
        local others
        mapfile -t others < <(printf '%s\n' "$@" | grep -vx prometheus)
        set -- "${others[@]}"
        by_hand="apt-get update && apt-get install $*"
    fi
    # Only the programs of these two are wanted, not the system services that Debian sets up.
    local no_cluster=/etc/postgresql-common/createcluster.d/worldring.conf installed=true
    [[ " $* " != *" postgresql "* ]] ||
        "${sudo[@]}" install -D -m 644 /dev/stdin $no_cluster <<<'create_main_cluster = false'
    "${apt[@]}" install -y --no-install-recommends "$@" >&2 </dev/null || installed=false
    [[ ! -e $no_cluster ]] || "${sudo[@]}" rm $no_cluster
    [[ " $* " != *" nats-server "* ]] ||
        "${sudo[@]}" systemctl disable --now nats-server &>/dev/null || true
    $installed || fail "could not install them. As root, run: $by_hand"
}

# require NEED...
require() {
    local missing
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0
    is_debian || fail "install your system's equivalents of these Debian packages: ${missing[*]}"

    say "installing ${missing[*]}"
    apt_install "${missing[@]}"
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} == 0)) || fail "installed, but still not found: ${missing[*]}"
}

# npm_install FOLDER
# Installs the folder's pinned packages. The linters and the tests may both ask at once.
npm_install() (
    cd "$1"
    exec 9<package-lock.json
    flock 9
    cmp -s package-lock.json node_modules/.installed && return
    say "installing the packages of ${PWD#"$root"/}"
    npm ci --ignore-scripts --include=dev >&2 || fail "npm could not install them"
    cp package-lock.json node_modules/.installed
)

# build PRESET [TARGET]...
# CMake remembers options, so these are given every time, and none lingers from an earlier run.
build() {
    local preset=$1 tests=OFF
    shift
    if pkg-config cmocka; then tests=ON; fi
    say "building $preset"
    (
        cd "$root"
        cmake --preset "$preset" --log-level=WARNING \
            -DWORLDRING_TESTS=$tests -DWORLDRING_WERROR="${WORLDRING_WERROR:-OFF}" >/dev/null
        cmake --build --preset "$preset" --parallel "$(nproc)" --target "${@:-all}" >&2
    )
}

# The sanitizers' fixed address ranges clash with some kernels' randomisation. Where turning it off
# is forbidden, as in some containers, they have to take their chance. The NATS library leaves
# threads running, for which ThreadSanitizer would sleep a second at every exit.
sanitized() {
    if setarch -R true 2>/dev/null; then set -- setarch -R "$@"; fi
    local tsan="suppressions='$root/tests/tsan.supp' halt_on_error=1 atexit_sleep_ms=0"
    TSAN_OPTIONS="$tsan ${TSAN_OPTIONS:-}" \
        UBSAN_OPTIONS="print_stacktrace=1 ${UBSAN_OPTIONS:-}" "$@"
}
