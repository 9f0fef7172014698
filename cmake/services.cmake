# Each client library is used if it is found, unless its option says otherwise. Sets with_NAME.
macro(worldring_optional name option module package)
  set(${option} AUTO CACHE STRING "Build with ${module}: ON, OFF or AUTO")
  set(with_${name} OFF)
  if(${option})
    pkg_check_modules(${name} IMPORTED_TARGET ${module})
    if(${name}_FOUND)
      set(with_${name} ON)
    elseif(NOT ${option} STREQUAL "AUTO")
      message(FATAL_ERROR "${option} is on, but ${module} was not found. "
        "Install ${package}, or give -D${option}=OFF.")
    endif()
  endif()
endmacro()

worldring_optional(postgres WORLDRING_POSTGRES libpq>=14 libpq-dev)
worldring_optional(nats WORLDRING_NATS libnats>=3.4 libnats-dev)

# Gives the target libpq, and storage/postgres/schema.sql as the string schema_text.
function(worldring_use_postgres target)
  set(schema ${PROJECT_SOURCE_DIR}/storage/postgres/schema.sql)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
  file(READ ${schema} text)
  string(HEX "DO $schema$ BEGIN\n${text}END $schema$" hex)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
  file(CONFIGURE OUTPUT schema_text.c CONTENT "const char schema_text[] = {${bytes}0};\n")
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/schema_text.c)
  target_link_libraries(${target} PUBLIC PkgConfig::postgres)
endfunction()
