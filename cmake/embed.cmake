# A script that writes OUTPUT, C source for app/embedded.h: the files at PATHS, under NAMES, in the
# array SYMBOL.
cmake_minimum_required(VERSION 3.21)

# Every byte is escaped, so any name and any content will do.
function(quote hex result)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  set(${result} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

set(source "#include \"app/embedded.h\"\n\nconst struct embedded_file ${SYMBOL}[] = {\n")
foreach(name path IN ZIP_LISTS NAMES PATHS)
  string(HEX "${name}" name_hex)
  file(READ "${path}" bytes_hex HEX)
  file(SIZE "${path}" size)
  quote("${name_hex}" quoted_name)
  quote("${bytes_hex}" quoted_bytes)
  string(APPEND source "    {${quoted_name}, ${quoted_bytes}, ${size}},\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}    {0},\n};\n")
