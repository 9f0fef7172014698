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
target_link_libraries(worldring-crash PRIVATE crash_bots crash_disk)
add_dependencies(worldring-crash worldring)
