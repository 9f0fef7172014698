add_executable(worldring-floor conn.c io.c main.c options.c talk.c)
target_link_libraries(worldring-floor PRIVATE worldring_net)
add_dependencies(worldring-bench worldring-floor)

if(WORLDRING_TESTS)
  add_test(NAME bench_floor
    COMMAND worldring-bench towns --floor --players 60 --seconds 2 --untimed --json)
endif()
