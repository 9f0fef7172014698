# Each NAME_fuzz.c is the program fuzz-NAME, with its inputs in corpus/NAME. Without libFuzzer the
# program only replays inputs, and replaying its corpus is the test fuzz_NAME.
add_custom_target(fuzzers)
add_library(fuzz_replay OBJECT replay.c)

function(worldring_fuzzer name)
  add_executable(fuzz-${name} ${name}_fuzz.c)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  add_dependencies(fuzzers fuzz-${name})
  if(WORLDRING_FUZZ)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz-${name} PRIVATE fuzz_replay)
    add_test(NAME fuzz_${name} COMMAND fuzz-${name} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  endif()
endfunction()

worldring_fuzzer(request worldring_codec)
worldring_fuzzer(message worldring_sdk)
worldring_fuzzer(record worldring_storage)
worldring_fuzzer(import worldring_storage)
worldring_fuzzer(world worldring_storage)
worldring_fuzzer(tiled worldring_storage)
worldring_fuzzer(config worldring_app)
worldring_fuzzer(admin worldring_app)
worldring_fuzzer(atlas worldring_app)
worldring_fuzzer(ticket worldring_net)
worldring_fuzzer(transport worldring_net)
worldring_fuzzer(script worldring_core)
worldring_fuzzer(session rig)
worldring_fuzzer(packet rig)

# Tracing comparisons helps the fuzzer to guess what a parser wants. In the game it only costs time,
# and the rig's own branches are no finds.
if(WORLDRING_FUZZ)
  target_compile_options(worldring_core PRIVATE -fno-sanitize-coverage=trace-cmp)
  target_compile_options(worldring_net PRIVATE -fno-sanitize-coverage=trace-cmp)
  target_compile_options(rig PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
