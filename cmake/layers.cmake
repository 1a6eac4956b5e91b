# Each file pays some seconds for the templates in DuckDB's and the standard headers. Compiling a folder's files in
# batches pays that once for each batch, which halves a full build, but makes a change to one file slower.
option(GALENA_BATCHES "Compile the files of a folder in batches" ON)

function(galena_batch target sources)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GALENA_BATCHES} UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE -Wno-subobject-linkage)  # in a batch, GCC takes each file for a header
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    # Highway compiles a file once for each instruction set by including it again, so that file stays alone.
    file(STRINGS ${source} includes_itself REGEX "hwy/foreach_target.h")
    if(NOT includes_itself)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME folder)
      list(APPEND batched_${folder} ${source})
      list(LENGTH batched_${folder} count)
      math(EXPR batch "(${count} - 1) / 10")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${batch})
    endif()
  endforeach()
endfunction()

# Makes the library galena_NAME from src/NAME. Its include path holds a link to that folder alone, so including a
# layer that USES does not reach fails to compile. LIBRARIES stay private to the layer.
function(galena_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  set(include_root ${CMAKE_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_SOURCE_DIR}/src/${name} ${include_root}/${name} SYMBOLIC)
  list(TRANSFORM layer_USES PREPEND galena_)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp src/${name}/*.h)
  add_library(galena_${name} STATIC ${sources})
  set_target_properties(galena_${name} PROPERTIES LINKER_LANGUAGE CXX)
  galena_batch(galena_${name} "${sources}")
  target_include_directories(galena_${name} PUBLIC ${include_root})
  target_link_libraries(galena_${name} PUBLIC ${layer_USES} Threads::Threads PRIVATE ${layer_LIBRARIES})
endfunction()
