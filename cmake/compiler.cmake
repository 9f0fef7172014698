set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE WORLDRING_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wvla -Wstrict-prototypes -Wmissing-prototypes
  -Wwrite-strings -fstack-protector-strong -fno-omit-frame-pointer
  -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(WORLDRING_WERROR)
  add_compile_options(-Werror)
endif()

if(WORLDRING_SANITIZE)
  add_compile_options(-fsanitize=${WORLDRING_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WORLDRING_SANITIZE})
endif()
if(WORLDRING_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
