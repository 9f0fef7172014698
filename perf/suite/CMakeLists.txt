find_package(Python3 3.11 COMPONENTS Interpreter)
if(WORLDRING_TESTS AND Python3_FOUND)
  add_test(NAME bench_suite
    COMMAND Python3::Interpreter -B -m unittest discover -s suite -t .
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/perf)
endif()
