# Apart, since the fleet that the bench starts is made of it too.
add_library(worldring_child STATIC bench/child.c bench/say.c)
target_link_libraries(worldring_child PUBLIC worldring_sdk PkgConfig::jansson)

file(GLOB sources CONFIGURE_DEPENDS bench/*.c)
list(FILTER sources EXCLUDE REGEX "/(main|child|say)\\.c$")
add_library(worldring_bench STATIC ${sources})
target_link_libraries(worldring_bench PUBLIC fleet tunnel worldring_net worldring_storage worldring_sample m)

add_executable(worldring-bench bench/main.c)
target_link_libraries(worldring-bench PRIVATE worldring_bench)
add_dependencies(worldring-bench worldring)

add_subdirectory(floor)
add_subdirectory(micro)
add_subdirectory(suite)

if(WORLDRING_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/*_test.c)
  foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(bench_${name} ${source})
    target_link_libraries(bench_${name} PRIVATE worldring_bench test_base)
    set_target_properties(bench_${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME bench_${name} COMMAND bench_${name})
  endforeach()

  # A small run. It fails on a view error, too few views, a disconnect, a failed portal
  # or arrival, or an item lost or duplicated.
  function(bench_run name)
    add_test(NAME bench_${name}
      COMMAND worldring-bench --players 60 --seconds 2 --untimed --json ${ARGN})
  endfunction()

  bench_run(towns towns --steer always)
  bench_run(field field --io epoll)
  bench_run(crowd crowd --send-hz 10)
  bench_run(sources towns --source 127.0.0.2 --source 127.0.0.3 --transport wss)
  bench_run(portals towns --steer always --cores 2 --portals 1)
  set_tests_properties(bench_portals PROPERTIES
    FAIL_REGULAR_EXPRESSION "\"(transitions|handovers)\":0")
  bench_run(churn towns --churn 1)
  bench_run(loot loot)
  bench_run(login_storm login-storm --arrivals 100)
  bench_run(stampede stampede)
  bench_run(dungeons dungeons --portals 1)
  bench_run(explore explore --items 10000)
  add_test(NAME bench_soak COMMAND worldring-bench soak --seconds 3 --json)
  # A wolf takes a few seconds to kill.
  bench_run(hunt hunt --seconds 8)
  set_tests_properties(bench_hunt PROPERTIES FAIL_REGULAR_EXPRESSION
    "\"(casts|hits|kills|script_calls)_per_s\":0\\.0,")
  set_tests_properties(bench_churn PROPERTIES FAIL_REGULAR_EXPRESSION
    "\"relogins\":0|\"inputs_acknowledged_share\":0.0")
  set_tests_properties(bench_loot PROPERTIES FAIL_REGULAR_EXPRESSION "\"moves_per_s\":0(\\.0)?,")
  set_tests_properties(bench_stampede PROPERTIES FAIL_REGULAR_EXPRESSION "\"stalled\":0")
  set_tests_properties(bench_dungeons PROPERTIES
    FAIL_REGULAR_EXPRESSION "\"(transitions|handovers)\":0")
  set_tests_properties(bench_explore PROPERTIES
    FAIL_REGULAR_EXPRESSION "\"sector_reads\":0|\"load_p99_ms\":null")

  set(unmeasured "\":(null|0(\\.0+)?),")
  add_test(NAME bench_cut_by_cores COMMAND worldring-bench field --cores 2 --print-world)
  set_tests_properties(bench_cut_by_cores PROPERTIES PASS_REGULAR_EXPRESSION "\"columns\": 2,")
  bench_run(zones field --players 200 --cores 2 --zones 16x16)
  set_tests_properties(bench_zones PROPERTIES FAIL_REGULAR_EXPRESSION
    "\"(crossings|across_samples|sightings_at_rest|busiest_core_share)${unmeasured}")
  bench_run(budget crowd --players 200 --steer always --budget 4096 --town)
  set_tests_properties(bench_budget PROPERTIES FAIL_REGULAR_EXPRESSION
    "\"(latency_samples|town_samples|client_bytes_per_s_max|clients_thinned)${unmeasured}")

  bench_run(cluster_single cluster --single --portals 1)
  set_tests_properties(bench_cluster_single PROPERTIES FAIL_REGULAR_EXPRESSION
    "\"transitions\":0|\"(handoffs|commits_per_s)\":[1-9]")
  if(with_postgres AND with_nats)
    bench_run(cluster cluster --portals 1)
    bench_run(pooled_loot loot --servers 2)
    set(pool_fields "commits_per_s|transactions_per_s|postgres_cpu_share|rss_mib")
    set_tests_properties(bench_cluster PROPERTIES FAIL_REGULAR_EXPRESSION
      "\"(${pool_fields}|handoffs|handoff_p50_ms|handoff_p99_ms)${unmeasured}")
    set_tests_properties(bench_pooled_loot PROPERTIES FAIL_REGULAR_EXPRESSION
      "\"(${pool_fields}|moves_per_s)${unmeasured}")
  endif()
endif()
