# Never sanitized: it lies under a sanitizer's own interceptors, and is loaded into any build.
add_library(worldring-crash-shim MODULE disk/shim.c disk/files.c)
set_target_properties(worldring-crash-shim PROPERTIES
  PREFIX "" C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(worldring-crash-shim PRIVATE -fno-sanitize=all)
target_link_options(worldring-crash-shim PRIVATE -fno-sanitize=all)
target_link_libraries(worldring-crash-shim PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_library(crash_disk STATIC disk/disk.c disk/files.c)
target_link_libraries(crash_disk PUBLIC worldring_bench)
add_dependencies(crash_disk worldring-crash-shim)

file(GLOB sources CONFIGURE_DEPENDS bots/*.c)
add_library(crash_bots STATIC ${sources})
target_link_libraries(crash_bots PUBLIC worldring_bench)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "_test\\.c$")
add_executable(worldring-crash ${sources})
target_link_libraries(worldring-crash PRIVATE crash_bots crash_disk fleet)
add_dependencies(worldring-crash worldring)
# Compiled in every build, so that it is checked in every build.
add_library(crash_absent OBJECT cluster/absent.c)
target_link_libraries(crash_absent PRIVATE worldring_bench)
if(with_postgres)
  file(GLOB sources CONFIGURE_DEPENDS cluster/*.c)
  list(FILTER sources EXCLUDE REGEX "/absent\\.c$")
  target_sources(worldring-crash PRIVATE ${sources})
  worldring_embed(crash_witness witness_files witness.sql
    ${CMAKE_CURRENT_SOURCE_DIR}/cluster/witness.sql)
  target_link_libraries(worldring-crash PRIVATE crash_witness)
else()
  target_link_libraries(worldring-crash PRIVATE crash_absent)
endif()

if(WORLDRING_TESTS)
  foreach(name IN ITEMS disk_test ledger_test)
    add_executable(crash_${name} ${name}.c)
    target_link_libraries(crash_${name} PRIVATE crash_bots crash_disk test_base)
    set_target_properties(crash_${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME crash_${name} COMMAND crash_${name})
  endforeach()

  # Besides passing, it must have made every kind of move, and crossed cores and borders.
  add_test(NAME crash_rounds COMMAND worldring-crash --json
    --fault before_log_sync --fault torn_power_loss --fault shutdown --fault recovery
    --fault flush --fault compaction)
  set_tests_properties(crash_rounds PROPERTIES FAIL_REGULAR_EXPRESSION
    "\"(drop|pick_up|bank|gold|split|merge|trade|contests|portals|handovers|crossings|border_bookings)\":0")

  if(with_postgres AND with_nats)
    add_test(NAME crash_cluster COMMAND worldring-crash --cluster --json
      --fault kill_game --fault pause_game --fault drain_game --fault crash_postgres)
    set_tests_properties(crash_cluster PROPERTIES FAIL_REGULAR_EXPRESSION
      "\"(drop|pick_up|bank|trade|handoffs|writes_witnessed|asked_after_fence)\":0")
  endif()
endif()
