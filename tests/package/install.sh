#!/usr/bin/env bash
# Usage: install.sh BUILD_FOLDER
#
# The package's files work without the checkout: the server finds its sample world and serves its
# pages, the client and the manual's C example play against it, and the man page has every command.

set -euo pipefail
build=$1 root=$(realpath "$(dirname "$0")/../..") server=''

# In a mount namespace of its own it can cover the checkout. Some containers allow none.
if [[ ! ${CAN_COVER:-} ]] && unshare -rm mount -t tmpfs none "$root" 2>/dev/null; then
    CAN_COVER=1 exec unshare -rm "$0" "$@"
fi

work=$(mktemp -d)
trap '[[ ! $server ]] || kill $server; wait; rm -rf "$work"' EXIT

fail() {
    cat "$work/log" >&2
    echo "$*" >&2
    exit 1
}

# expect_page PATH TEXT
expect_page() {
    local answer
    exec 4<>"/dev/tcp/${admin/://}"
    printf 'GET %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n' "$1" "$admin" >&4
    answer=$(timeout 60 cat <&4)
    [[ $answer == 'HTTP/1.1 200 '*"$2"* ]] || fail "$1 lacks '$2': ${answer:0:300}"
}

cpack --config "$build/CPackConfig.cmake" -B "$work" &>"$work/log" || fail "cpack failed"
dpkg-deb --extract "$work"/worldring_*.deb "$work/root"
dpkg-deb --field "$work"/worldring_*.deb Depends | grep -q librocksdb || fail "it names no libraries"
usr=$work/root/usr
mkdir "$work/elsewhere"
cd "$work/elsewhere"
if [[ ${CAN_COVER:-} ]]; then
    mount -t tmpfs none "$build"
    mount -t tmpfs none "$root"
else
    echo "no mount namespace here, so the checkout stays in sight" >&2
fi

! grep -qF "$root/" "$usr/bin/worldring" || fail "the server names the checkout"
! nm -D --defined-only "$usr/lib/libworldring-client.so" | grep -v ' wr_' ||
    fail "the library exports those"
for command in $("$usr/bin/worldring" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
    grep -qx ".B $command" "$usr/share/man/man1/worldring.1" || fail "the man page lacks $command"
done

mkfifo out
"$usr/bin/worldring" serve --listen 127.0.0.1:0 --admin 127.0.0.1:0 --cores 1 \
    --set accounts.guests=on >out 2>"$work/log" &
server=$!
exec 3<out
while [[ ${first:-} != listening ]]; do
    read -r -t 60 first _ address <&3 || fail "the server did not start"
    [[ $first != dashboard ]] || admin=$(cut -d / -f 3 <<<"$address")
done

grep -q 'warning: there is no ./world' "$work/log" || fail "the log does not own up to the sample"
[[ $("$usr/bin/worldring" backup copy 2>&1) != *sample* ]] || fail "a backup speaks of the sample"
expect_page /healthz ok
expect_page / Worldring
expect_page /play/ main.js
expect_page /play/main.js WebSocket
expect_page /play/world.json "${address##*:}"
"$usr/bin/worldring" admin status 2>>"$work/log" | grep Emberfall >/dev/null ||
    fail "worldring admin gave no status"

printf '%s\n' 'register ann correct-horse' 'play Ann' 'drop potion' 'pickup potion' |
    "$usr/bin/worldring" client --quiet "$address" >>"$work/log" || fail "the client could not play"

# shellcheck disable=SC2016 # The backticks are Markdown's.
sed -n '/^```c$/,/^```$/{/^```$/q;/^```/!p}' "$usr/share/doc/worldring/docs/sdk.md" >example.c
read -r -a flags < <(PKG_CONFIG_PATH=$usr/lib/pkgconfig pkg-config --cflags --libs worldring-client)
cc example.c -o example "${flags[@]}"
LD_LIBRARY_PATH=$usr/lib ./example "$address" | grep -q '^Guest' || fail "the example saw nobody"

"$usr/bin/worldring-crash" --fault kill &>>"$work/log" || fail "the crash tool did not find its parts"
