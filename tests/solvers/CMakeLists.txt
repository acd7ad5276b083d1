# The solvers do the work, so these tests are less optimized and compile faster.
foreach(part formula geometry linear heat lbm)
  add_subdirectory(${part})
endforeach()
