# A library that holds the files at `paths` under `names`, in the array `symbol`.
function(worldring_embed target symbol names paths)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  set(output ${PROJECT_BINARY_DIR}/${symbol}.c)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DNAMES=${names}" "-DPATHS=${paths}" -DSYMBOL=${symbol}
      -DOUTPUT=${output} -P ${script}
    DEPENDS ${script} ${paths}
    COMMENT "Embedding ${symbol}"
    VERBATIM)
  add_library(${target} STATIC ${output})
endfunction()

# A library that holds the sample world, for `worldring new` and the benchmark's wolves.
function(worldring_embed_sample target)
  set(world ${PROJECT_SOURCE_DIR}/examples/world)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${world} ${world}/*)
  list(REMOVE_ITEM names types/worldring.lua)
  list(TRANSFORM names PREPEND ${world}/ OUTPUT_VARIABLE paths)

  file(GLOB annotations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sdk/lua/worldring.lua)
  if(annotations)
    list(APPEND names types/worldring.lua)
    list(APPEND paths ${annotations})
  endif()
  worldring_embed(${target} sample_files "${names}" "${paths}")
endfunction()
