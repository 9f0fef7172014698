# `cmake --install` and `cpack`. What is installed finds the rest from its own place, so any prefix
# will do, and so will an unpacked package.

# The tools look beside themselves for the server and for each other.
set(programs worldring worldring-bench worldring-crash worldring-sim)
install(TARGETS ${programs} worldring-crash-shim DESTINATION lib/worldring)
install(PROGRAMS scripts/service DESTINATION lib/worldring)
install(FILES scripts/common.sh DESTINATION lib/worldring)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
foreach(program IN LISTS programs)
  file(CREATE_LINK ../lib/worldring/${program} ${PROJECT_BINARY_DIR}/links/${program} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${program} DESTINATION bin)
endforeach()

install(DIRECTORY examples/world DESTINATION share/worldring)
install(FILES packaging/worldring.1 DESTINATION share/man/man1)
install(FILES packaging/worldring.service DESTINATION lib/systemd/system)
install(FILES README.md proto.txt DESTINATION share/doc/worldring)
install(FILES LICENSE DESTINATION share/doc/worldring RENAME copyright)
install(DIRECTORY docs DESTINATION share/doc/worldring)

# The C SDK as one library, which exports what its headers declare and nothing else.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sdk/c/include/worldring/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(declarations)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(APPEND declarations "${text}")
endforeach()
string(REGEX MATCHALL "wr_[a-z_]+\\(" exports "${declarations}")
list(REMOVE_DUPLICATES exports)
list(TRANSFORM exports REPLACE "\\($" "")
list(JOIN exports ";\n" exports)
file(CONFIGURE OUTPUT client.map CONTENT "{\nglobal:\n@exports@;\nlocal: *;\n};\n" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS sdk/c/*.c net/codec/*.c)
foreach(part base/check base/memory base/pool base/table base/text protocol/codes space/motion)
  list(APPEND sources core/${part}.c)
endforeach()
add_library(worldring-client SHARED ${sources})
target_include_directories(worldring-client PRIVATE sdk/c/include)
target_link_options(worldring-client PRIVATE
  LINKER:--no-undefined LINKER:--version-script=${PROJECT_BINARY_DIR}/client.map)
set_target_properties(worldring-client PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${PROJECT_BINARY_DIR}/client.map)

configure_file(packaging/worldring-client.pc.in worldring-client.pc @ONLY)
install(TARGETS worldring-client DESTINATION lib)
install(FILES ${headers} DESTINATION include/worldring)
install(FILES ${PROJECT_BINARY_DIR}/worldring-client.pc DESTINATION lib/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Worldring maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "World server for online role-playing games")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "The server and its tools, a sample world, the C client library and the manual.")
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS procps) # For the `kill` by which the unit reloads.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/triggers)
set(CPACK_STRIP_FILES ON)
include(CPack)

find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(WORLDRING_TESTS AND DPKG_SHLIBDEPS)
  add_test(NAME package_installs_and_plays
    COMMAND ${PROJECT_SOURCE_DIR}/tests/package/install.sh ${PROJECT_BINARY_DIR})
endif()
