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
  target_include_directories(galena_${name} PUBLIC ${include_root})
  target_link_libraries(galena_${name} PUBLIC ${layer_USES} Threads::Threads PRIVATE ${layer_LIBRARIES})
endfunction()
