# The rig is built here, since the simulator needs it with or without the tests.
file(GLOB rig_sources CONFIGURE_DEPENDS ../rig/*.c)
list(FILTER rig_sources EXCLUDE REGEX "/tunnel\\.c$")
add_library(tunnel STATIC ../rig/tunnel.c)
target_link_libraries(tunnel PUBLIC worldring_core PkgConfig::ssl)
add_library(rig STATIC ${rig_sources})
target_link_libraries(rig PUBLIC tunnel worldring_net worldring_storage worldring_sdk)

# The world `chaos` calls whatever the annotations declare.
set(annotations ${PROJECT_SOURCE_DIR}/sdk/lua/worldring.lua)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${annotations})
file(STRINGS ${annotations} signatures REGEX "^(function |---\\|)")
list(JOIN signatures "\n" signatures)
file(CONFIGURE OUTPUT signatures.lua CONTENT "return [[\n@signatures@\n]]\n" @ONLY)

set(worlds ${CMAKE_CURRENT_SOURCE_DIR}/worlds)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${worlds} ${worlds}/*)
list(TRANSFORM names PREPEND ${worlds}/ OUTPUT_VARIABLE paths)
list(APPEND names chaos/scripts/signatures.lua)
list(APPEND paths ${CMAKE_CURRENT_BINARY_DIR}/signatures.lua)
worldring_embed(worldring_sim_worlds sim_world_files "${names}" "${paths}")

file(GLOB sources CONFIGURE_DEPENDS *.c behaviours/*.c checks/*.c)
add_executable(worldring-sim ${sources})
target_link_libraries(worldring-sim PRIVATE rig worldring_sample worldring_sim_worlds allocator)

# Each has a TAP(): see sim.h.
foreach(tapped action_request api_define asking_request borders_send broadcast_tiles bus_publish
    crossing_land deal_free deal_submit effects_apply frames_truth grant_plan handling_use
    instance_add instance_put instance_remove loot_draw loot_pay luggage_hand_over luggage_pack
    mailbox_send player_resume realm_stored ring_new ring_pop ring_push session_reply
    session_send speech_request view_publish)
  target_link_options(worldring-sim PRIVATE LINKER:--wrap=${tapped})
endforeach()

if(WORLDRING_TESTS)
  set(cases each_world_passes the_digest_follows_from_the_seeds a_users_world_is_played
    a_run_that_dies_names_its_seed bad_arguments_are_refused)
  # This one takes too many runs for a sanitizer.
  if(NOT WORLDRING_SANITIZE)
    list(APPEND cases everything_tallied_happens)
  endif()
  foreach(case IN LISTS cases)
    add_test(NAME sim_${case}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh $<TARGET_FILE:worldring-sim> ${case})
  endforeach()
endif()
