cmake_minimum_required(VERSION 3.21)
project(worldring VERSION 0.1.0 LANGUAGES C)

option(WORLDRING_TESTS "Build the tests" ON)
option(WORLDRING_FUZZ "Build the libFuzzer harnesses (needs clang)" OFF)
option(WORLDRING_WERROR "Treat warnings as errors" OFF)
set(WORLDRING_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/sample.cmake)

# A library is its folder: every .c file in or below it.
function(worldring_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(name STREQUAL "net")
    list(FILTER sources EXCLUDE REGEX "/net/codec/[^/]*$")
  elseif(name STREQUAL "app")
    list(FILTER sources EXCLUDE REGEX "/app/main\\.c$")
  endif()
  add_library(worldring_${name} STATIC ${sources})
  target_link_libraries(worldring_${name} PUBLIC ${ARGN})
endfunction()

worldring_library(core core PkgConfig::xxhash PkgConfig::utf8proc PkgConfig::lua)
worldring_library(codec net/codec worldring_core)
worldring_library(net net worldring_codec PkgConfig::uring PkgConfig::sodium)
worldring_library(storage storage worldring_core rocksdb PkgConfig::jansson
  PkgConfig::expat PkgConfig::zlib PkgConfig::zstd PkgConfig::sodium m Threads::Threads)
worldring_library(sdk sdk/c worldring_codec)
worldring_library(app app worldring_net worldring_storage worldring_sdk PkgConfig::inih allocator)
target_include_directories(worldring_sdk PUBLIC sdk/c/include)
worldring_embed_sample(worldring_sample)
target_link_libraries(worldring_app PUBLIC worldring_sample)

add_executable(worldring app/main.c)
target_link_libraries(worldring PRIVATE worldring_app)

if(WORLDRING_TESTS)
  enable_testing()
  add_subdirectory(tests)
<<<<<<< Updated upstream
=======
endif()
add_subdirectory(perf)
add_subdirectory(tests/crash)
if(WORLDRING_FUZZ)
>>>>>>> Stashed changes
  add_subdirectory(fuzz)
endif()
add_subdirectory(perf)
