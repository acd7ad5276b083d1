# Built by `./dev bench` only.
find_package(OpenMP COMPONENTS CXX)
if(OpenMP_FOUND)
  cartwright_test_program(heat_lambda SOURCES heat_lambda.cpp LIBRARIES Cartwright::cartwright)
  cartwright_test_program(heat_plain SOURCES heat_plain.cpp LIBRARIES OpenMP::OpenMP_CXX)
  cartwright_test_program(bandwidth SOURCES bandwidth.cpp LIBRARIES OpenMP::OpenMP_CXX)
  # The peer gets our tuning for the CPU, and may fuse multiplications and additions as well.
  get_target_property(tuning cartwright_comm INTERFACE_COMPILE_OPTIONS)
  list(FILTER tuning EXCLUDE REGEX contract)
  target_compile_options(heat_plain PRIVATE "${tuning}" -ffp-contract=fast)
  target_compile_options(bandwidth PRIVATE "${tuning}")
  set_target_properties(bandwidth heat_lambda heat_plain PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

cartwright_test_program(halo_cart SOURCES halo_cart.cpp LIBRARIES MPI::MPI_CXX)
# SimGrid's wrapper builds this one. The target is for the linters.
cartwright_test_program(halo_simulated SOURCES halo_simulated.c LIBRARIES MPI::MPI_CXX)
set_target_properties(halo_cart halo_simulated PROPERTIES EXCLUDE_FROM_ALL ON LINKER_LANGUAGE CXX)

foreach(name elliptic halo_grid own_halo)
  cartwright_test_program(${name} SOURCES ${name}.cpp LIBRARIES Cartwright::cartwright)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()

pkg_check_modules(Petsc QUIET IMPORTED_TARGET PETSc)
if(Petsc_FOUND)
  cartwright_test_program(petsc_steady SOURCES petsc_steady.cpp
                          LIBRARIES PkgConfig::Petsc MPI::MPI_CXX)
  set_target_properties(petsc_steady PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
