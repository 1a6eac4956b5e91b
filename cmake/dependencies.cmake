# Libraries come from the conda environment that CMAKE_PREFIX_PATH names.
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(GTest REQUIRED)

function(galena_import name header)
  find_library(${name}_library ${name} REQUIRED)
  find_path(${name}_headers ${header} PATH_SUFFIXES duckdb-headers REQUIRED)
  add_library(${name} UNKNOWN IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${name}_library}
                                           INTERFACE_INCLUDE_DIRECTORIES ${${name}_headers})
endfunction()

galena_import(duckdb duckdb/planner/planner.hpp)
galena_import(edit histedit.h)
galena_import(hwy hwy/highway.h)
galena_import(hwy_contrib hwy/contrib/sort/vqsort.h)
galena_import(roaring roaring/roaring.h)
galena_import(sqlite3 sqlite3.h)
galena_import(xxhash xxhash.h)
galena_import(zstd zstd.h)
