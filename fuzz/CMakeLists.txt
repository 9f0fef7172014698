# Each NAME_fuzz.c is the program fuzz-NAME, with its seeds in corpus/NAME.
add_custom_target(fuzzers)

function(worldring_fuzzer name)
  add_executable(fuzz-${name} ${name}_fuzz.c)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz-${name})
endfunction()

worldring_fuzzer(request worldring_codec)
worldring_fuzzer(message worldring_sdk)
worldring_fuzzer(record worldring_storage)
worldring_fuzzer(world worldring_storage)
worldring_fuzzer(tiled worldring_storage)
worldring_fuzzer(config worldring_app)
worldring_fuzzer(ticket worldring_net)
worldring_fuzzer(script worldring_core)
worldring_fuzzer(session rig)
