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
    allowed+='|sodium_(bin2hex|hex2bin|memzero|bin2base64|base642bin)|memmem|strncasecmp|inet_pton'
    # OpenSSL is given memory only: nothing here opens a file or takes a descriptor.
    allowed+='|SHA1_(Init|Update|Final)|TLS_server_method|(X509|EVP_PKEY)_free|CRYPTO_THREAD_.*lock.*'
    allowed+='|ERR_(clear_error|peek_last_error)|PEM_read_bio_(X509|PrivateKey)'
    allowed+='|BIO_(new|new_mem_buf|free|meth_.*|[gs]et_data|set_init|(set|clear)_flags)'
    allowed+='|SSL_CTX_(new|free|ctrl|set_(cipher_list|options|num_tickets)|check_private_key)'
    allowed+='|SSL_CTX_use_(certificate|PrivateKey)|SSL_(new|free|set_bio|set_accept_state)'
    allowed+='|SSL_(do_handshake|read_ex|write_ex|pending|shutdown|get_error|ctrl)'
    allowed+='|SSL_CTX_set_msg_callback'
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
