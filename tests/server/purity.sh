#!/usr/bin/env bash
# Usage: purity.sh CORE_LIBRARY [CODEC_LIBRARY NET_LIBRARY]
#
# Checks that the libraries call nothing that could reach the kernel but the allocator, and have no
# variable that outlives a call. net's files of system calls are left out, and may not be called.
set -euo pipefail

allowed='calloc|malloc|realloc|aligned_alloc|free|bcmp|mem(chr|cmp|cpy|move|set)'
allowed+='|str(chr|cmp|cpy|cspn|len|ncmp|nlen|rchr|spn)|qsort|bsearch|v?snprintf'
allowed+='|assert_fail|stack_chk_(fail|guard)|_GLOBAL_OFFSET_TABLE_|XXH3_.*|utf8proc_.*'
allowed+='|lua_[a-z]+|luaopen_(base|math|string|table|utf8)|luaL_((add|arg|check|opt|push)[a-z]+_?)'
allowed+='|luaL_(buffinit(size)?|callmeta|error|getmetafield|getsubtable|gsub|len|loadbufferx)'
allowed+='|luaL_(newmetatable|prepbuffsize|ref|set(funcs|metatable)|testudata|tolstring)'
allowed+='|luaL_(typeerror|unref|where)'
if (($# > 1)); then
    allowed+='|(isoc23_)?strtoull|aarch64_.*|crypto_(auth|generichash|verify).*'
    allowed+='|sodium_(bin2hex|hex2bin|memzero)'
fi

nm --print-file-name --format=sysv "$@" | awk -F '|' -v allowed="^(__)?($allowed)(_chk)?\$" '
    NF < 7 || $1 ~ /:(backend|epoll|uring|listener|nats)\.c\.o:/ { next }
    {
        gsub(/ /, "")
        name = $1
        sub(/.*:/, "", name)
        if ($3 == "U") users[name] = $1
        else if ($3 ~ /[A-Z]/) defined[name] = ++count
        if ($7 ~ /^(\.t?(data|bss)|\*COM\*)/ && $7 !~ /^\.data\.rel\.ro/) {
            print $1 " is writable"
            failed = 1
        }
    }
    END {
        for (name in users)
            if (!(name in defined) && name !~ allowed) {
                print users[name] " is not allowed"
                failed = 1
            }
        if (!count) print "no symbols were found"
        exit failed || !count
    }'
