cartwright_mpi_test(heat_test RANKS 1
  SOURCES heat_goal_test.cpp heat_in_time_test.cpp heat_parts_test.cpp heat_surfaces_test.cpp
          heat_test.cpp
  LIBRARIES Cartwright::heat)
target_compile_options(heat_test PRIVATE -O1)

# Many implicit steps are slow on more ranks than cores, so those tests are not among the quick ones.
set(many_steps HeatInTime.*:Heat.Manufactured*:Heat.ImplicitSteps*:HeatSurfaces.Melting*:HeatSurfaces.AFoil*)
cartwright_mpi_run(heat_test heat_test RANKS 3 FILTER -${many_steps})
cartwright_mpi_run(heat_test.many_steps heat_test RANKS 3 FILTER ${many_steps})
cartwright_mpi_run(heat_test heat_test RANKS 8 FILTER *Bits*:HeatParts.*)
cartwright_mpi_run(heat_test.whole heat_test SLOW RANKS 2 4 8)
