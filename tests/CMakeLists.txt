pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_library(test_base INTERFACE)
target_link_libraries(test_base INTERFACE PkgConfig::cmocka)
target_compile_definitions(test_base INTERFACE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

# Each FOLDER/NAME_test.c is the program and the test FOLDER_NAME_test. The folder's other .c files
# are its helpers.
function(worldring_tests folder)
  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/*_test.c)
  list(FILTER helpers EXCLUDE REGEX "_test\\.c$")
  set(libraries test_base ${ARGN})
  if(helpers)
    add_library(${folder}_helpers STATIC ${helpers})
    target_link_libraries(${folder}_helpers PUBLIC ${libraries})
    set(libraries ${folder}_helpers)
  endif()
  foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${folder}_${name} ${source})
    target_link_libraries(${folder}_${name} PRIVATE ${libraries})
    set_target_properties(${folder}_${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    # These run on one thread, so they have no race to find.
    if(WORLDRING_SANITIZE STREQUAL "thread" AND folder MATCHES "^(core|codec|world|game)$")
      set_target_properties(${folder}_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    else()
      add_test(NAME ${folder}_${name} COMMAND ${folder}_${name})
    endif()
  endforeach()
endfunction()

worldring_tests(core worldring_core)
worldring_tests(codec worldring_codec)
worldring_tests(storage worldring_storage)
worldring_tests(world worldring_storage)
worldring_tests(sdk worldring_sdk)
worldring_tests(app worldring_app)

worldring_tests(game rig)
worldring_tests(server worldring_sdk worldring_net worldring_storage)
add_dependencies(server_helpers worldring)
target_link_libraries(server_disk_test PRIVATE crash_disk)
target_link_libraries(server_admin_port_test PRIVATE crash_disk services)
target_link_libraries(server_transport_test PRIVATE tunnel)
target_link_libraries(server_handing_test PRIVATE crash_disk)

# Runs a program of server/ again on epoll, but for a test that only waits for a timeout.
function(worldring_test_on_epoll name skipped)
  add_test(NAME server_${name}_on_epoll COMMAND server_${name})
  set_tests_properties(server_${name}_on_epoll PROPERTIES
    ENVIRONMENT "WORLDRING_SERVER_IO=epoll;SKIP_TESTS=${skipped}")
endfunction()
worldring_test_on_epoll(stream_test one_who_stops_reading_*)
worldring_test_on_epoll(abuse_test connections_that_never_log_in_*)

worldring_tests(net worldring_net Threads::Threads)
target_link_libraries(core_motion_test PRIVATE m)

if(with_postgres)
  add_library(certificates STATIC support/certificates.c)
  target_link_libraries(certificates PUBLIC worldring_core)
  worldring_tests(postgres storage_helpers services certificates)
  target_link_libraries(postgres_commands_test PRIVATE server_helpers)
  foreach(name contract_test model_test)
    add_executable(postgres_${name} storage/${name}.c)
    target_compile_definitions(postgres_${name} PRIVATE RIG_ON_POSTGRES)
    target_link_libraries(postgres_${name} PRIVATE postgres_helpers)
    set_target_properties(postgres_${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME postgres_${name} COMMAND postgres_${name})
  endforeach()
endif()

if(with_postgres AND with_nats)
  worldring_tests(pool server_helpers fleet certificates)
  add_test(NAME pool_script COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pool/script.sh
    $<TARGET_FILE:worldring>)
  # These mostly wait, so they start first.
  set_tests_properties(pool_failure_test pool_play_test pool_token_test PROPERTIES COST 10)
endif()

# Each browser/NAME.test.js is the test browser_NAME. A sanitizer would see nothing of the pages.
if(NOT WORLDRING_SANITIZE)
  file(GLOB tests CONFIGURE_DEPENDS browser/*.test.js)
  foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME browser_${name} COMMAND node ${source})
    set_tests_properties(browser_${name} PROPERTIES COST 10
      ENVIRONMENT SERVER_PROGRAM=$<TARGET_FILE:worldring>)
  endforeach()
endif()

# Sanitizers bring symbols and an allocator of their own.
if(NOT WORLDRING_SANITIZE)
  set(checks ${CMAKE_CURRENT_SOURCE_DIR}/server)
  add_test(NAME core_is_pure COMMAND ${checks}/purity.sh $<TARGET_FILE:worldring_core>)
  add_test(NAME net_makes_no_system_call COMMAND ${checks}/purity.sh
    $<TARGET_FILE:worldring_core> $<TARGET_FILE:worldring_codec> $<TARGET_FILE:worldring_net>)
  add_test(NAME server_uses_jemalloc COMMAND ${checks}/jemalloc.sh $<TARGET_FILE:worldring>)
  add_test(NAME mutations_apply COMMAND ${PROJECT_SOURCE_DIR}/scripts/mutate --check)
  add_test(NAME guarantees_cite_real_tests COMMAND ${checks}/citations.sh docs/guarantees.md
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
