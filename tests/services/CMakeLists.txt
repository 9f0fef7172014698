# PostgreSQL and nats-server, for the tests and the tools that start a pool.
add_library(services STATIC service.c)
target_link_libraries(services PUBLIC worldring_core)
target_compile_definitions(services PRIVATE SERVICE_SCRIPT="${PROJECT_SOURCE_DIR}/scripts/service")

# Those two, and the servers of a pool.
add_library(fleet STATIC fleet.c)
target_link_libraries(fleet PUBLIC services worldring_child)
target_compile_definitions(fleet PRIVATE WORLDRING_PROGRAM="$<TARGET_FILE:worldring>"
  WITH_POOL=$<AND:$<BOOL:${with_postgres}>,$<BOOL:${with_nats}>>)
add_dependencies(fleet worldring)

# The TypeScript SDK, against a real server. A sanitizer would have nothing of it to look at.
if(WORLDRING_TESTS AND NOT WORLDRING_SANITIZE)
  add_test(NAME sdk_js COMMAND ${PROJECT_SOURCE_DIR}/sdk/js/test/run $<TARGET_FILE:worldring>)
  set_tests_properties(sdk_js PROPERTIES COST 10 TIMEOUT 300)
endif()
