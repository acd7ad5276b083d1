# Finds METIS, which installs neither a CMake package nor a pkg-config file.

if(TARGET CartwrightMetis)
  return()
endif()

find_path(METIS_INCLUDE_DIR metis.h HINTS ${METIS_ROOT} ENV METIS_ROOT PATH_SUFFIXES include REQUIRED)
find_library(METIS_LIBRARY metis HINTS ${METIS_ROOT} ENV METIS_ROOT PATH_SUFFIXES lib REQUIRED)
add_library(CartwrightMetis UNKNOWN IMPORTED)
set_target_properties(CartwrightMetis PROPERTIES
  IMPORTED_LOCATION ${METIS_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${METIS_INCLUDE_DIR})

# From 5.2 on, GKlib is a library of its own. Some packages still join the two, so only a link tells.
block(SCOPE_FOR VARIABLES)
  set(program "#include <metis.h>
    int main() { return METIS_PartGraphRecursive(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0); }")
  try_compile(links_alone SOURCE_FROM_VAR metis.cpp program NO_CACHE
              LINK_LIBRARIES CartwrightMetis OUTPUT_VARIABLE log)
  if(NOT links_alone)
    cmake_path(GET METIS_LIBRARY PARENT_PATH beside_metis)
    find_library(GKLIB_LIBRARY GKlib HINTS ${GKlib_ROOT} ENV GKlib_ROOT ${beside_metis}
                 PATH_SUFFIXES lib lib64)
    if(NOT GKLIB_LIBRARY)
      message(FATAL_ERROR "${METIS_LIBRARY} does not link alone. METIS 5.2 needs GKlib: install "
                          "it, or point GKlib_ROOT to it.\n${log}")
    endif()
    set_property(TARGET CartwrightMetis PROPERTY INTERFACE_LINK_LIBRARIES ${GKLIB_LIBRARY})
  endif()
endblock()
