find_program(ESBUILD esbuild REQUIRED)

# Adds the page in `folder` to the caller's `names` and `paths`, under the address `prefix`. Its
# src/main.ts is bundled as main.js, its style.css with what that imports, and its .html and .svg
# files go as they are. Further arguments are the folders that it imports from.
function(worldring_page folder prefix)
  set(source ${PROJECT_SOURCE_DIR}/${folder})
  set(output ${PROJECT_BINARY_DIR}/pages/${folder})
  file(GLOB plain CONFIGURE_DEPENDS RELATIVE ${source} ${source}/*.html ${source}/*.svg)
  set(patterns ${folder} ${ARGN})
  list(TRANSFORM patterns APPEND /*.ts)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${patterns} ${folder}/*.css)
  add_custom_command(OUTPUT ${output}/main.js ${output}/style.css
    COMMAND ${ESBUILD} main=${folder}/src/main.ts style=${folder}/style.css --outdir=${output}
      --bundle --format=esm --minify-whitespace --minify-syntax --tsconfig=tsconfig.json
      --log-level=warning
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${inputs} ${PROJECT_SOURCE_DIR}/tsconfig.json
    COMMENT "Bundling ${folder}"
    VERBATIM)

  list(TRANSFORM plain PREPEND ${prefix} OUTPUT_VARIABLE plain_names)
  list(TRANSFORM plain PREPEND ${source}/)
  set(names ${names} ${plain_names} ${prefix}main.js ${prefix}style.css PARENT_SCOPE)
  set(paths ${paths} ${plain} ${output}/main.js ${output}/style.css PARENT_SCOPE)
endfunction()

# A library that holds the web pages, for app/admin/pages.c.
function(worldring_embed_pages target)
  set(names)
  set(paths)
  worldring_page(app/dashboard /)
  worldring_page(examples/browser /play/ sdk/js/src)
  worldring_embed(${target} page_files "${names}" "${paths}")
endfunction()
