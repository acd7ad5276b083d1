cartwright_part(comm comm PUBLIC Cartwright::mapping_mpi Kokkos::kokkos)
set_property(SOURCE comm/src/system/version.cpp PROPERTY COMPILE_DEFINITIONS
             CARTWRIGHT_VERSION="${PROJECT_VERSION}")

cartwright_part(groups groups PUBLIC Cartwright::comm cereal::cereal)
cartwright_part(grid grid PUBLIC Cartwright::comm CartwrightRandom123)
cartwright_part(images images PUBLIC Cartwright::stencils PRIVATE Cartwright::mapping TIFF::TIFF)
cartwright_part(io io PUBLIC Cartwright::grid
                PRIVATE Cartwright::images HDF5::HDF5 PNG::PNG ZLIB::ZLIB)

cartwright_bundle(framework Cartwright::groups Cartwright::images Cartwright::io)

# Public, since users' kernels compile in their code.
set(kernel_options -fopenmp-simd)
if(NOT cartwright_nvcc)
  # Compilers count the checks of a kernel's reads against these limits, before they move the checks
  # out of the loop. It vectorizes only with the kernel's loops unrolled and its calls inlined.
  list(APPEND kernel_options $<$<CXX_COMPILER_ID:GNU>:--param=max-completely-peeled-insns=400>
       "$<$<CXX_COMPILER_ID:Clang,IntelLLVM>:SHELL:-mllvm -locally-hot-callsite-threshold=20000>")
endif()
if(CARTWRIGHT_NATIVE)
  include(CheckCXXCompilerFlag)
  foreach(option -march=native -mprefer-vector-width=512)
    string(MAKE_C_IDENTIFIER "CARTWRIGHT_HAS${option}" supported)
    check_cxx_compiler_flag(${option} ${supported})
    if(${supported})
      list(APPEND kernel_options ${option})
    endif()
  endforeach()
elseif(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP AND NOT cartwright_sanitized)
  target_compile_definitions(cartwright_comm PUBLIC CARTWRIGHT_CHOOSES_VECTORS)
endif()
if(cartwright_nvcc)
  list(APPEND kernel_options --fmad=false --expt-relaxed-constexpr)
endif()
target_compile_options(cartwright_comm PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${kernel_options}>")
