# PostgreSQL and nats-server, for the tests and the tools that start a pool.
add_library(services STATIC service.c)
target_link_libraries(services PUBLIC worldring_core)
target_compile_definitions(services PRIVATE SERVICE_SCRIPT="${PROJECT_SOURCE_DIR}/scripts/service")
