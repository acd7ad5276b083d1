cartwright_part(mapping . PUBLIC Cartwright::stencils PRIVATE PkgConfig::CartwrightHwloc CartwrightMetis)
add_subdirectory(mpi)
