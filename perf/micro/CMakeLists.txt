add_executable(worldring-micro codec.c grid.c main.c micro.c ring.c)
target_link_libraries(worldring-micro PRIVATE worldring_net Threads::Threads)

if(WORLDRING_TESTS)
  add_test(NAME micro COMMAND worldring-micro --quick --json)
endif()
