# How every target of the project is declared.

# Clang compiles CUDA itself. CMake takes Kokkos's nvcc_wrapper for the compiler behind it.
string(COMPARE EQUAL "${Kokkos_CXX_COMPILER_ID}" NVIDIA cartwright_nvcc)
if(cartwright_nvcc) # fmt 9 turns constexpr off for nvcc, and then needs it in C++20
  add_compile_definitions(FMT_USE_CONSTEXPR=1)
endif()

string(REGEX MATCH "-fsanitize" cartwright_sanitized "${CMAKE_CXX_FLAGS}")

# Most of a source's time goes to the templates of Kokkos, fmt and the standard library, so the
# sources of a folder compile as one unit. Those with options of their own stay apart.
function(cartwright_join_sources target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(LENGTH sources count)
  if(count LESS 2)
    return()
  endif()
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "in_${folder}" group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

function(cartwright_compile_settings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  if(NOT cartwright_nvcc) # the code that nvcc generates is not pedantic
    target_compile_options(${target} PRIVATE -Wpedantic)
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${CARTWRIGHT_WERROR})
  if(CARTWRIGHT_UNITY)
    cartwright_join_sources(${target})
  endif()
endfunction()

# For kernels that tests run for long. These checks keep a cell's values out of the registers, which
# makes a flow 15 times slower again. AddressSanitizer still sees every read and write of a field.
function(cartwright_lighten_sanitizers target)
  if(cartwright_sanitized)
    target_compile_options(${target} PRIVATE -O2 -fno-sanitize-address-use-after-scope
                           -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr)
  endif()
endfunction()

# The part Cartwright::<name> in `folder`: all of include/ is public, all of src/ is private. It sees
# the headers of the parts that it links to and no others, so a wrong include does not compile.
function(cartwright_part name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "EXPORT" "PUBLIC;PRIVATE")
  if(NOT arg_EXPORT)
    set(arg_EXPORT CartwrightTargets)
  endif()
  set(target cartwright_${name})
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folder}/include/*.h ${folder}/include/*.hpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/src/*.cpp)
  add_library(${target} STATIC ${sources})
  add_library(Cartwright::${name} ALIAS ${target})
  target_sources(${target} PUBLIC FILE_SET HEADERS BASE_DIRS ${folder}/include FILES ${headers})
  target_include_directories(${target} PRIVATE ${folder}/src)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # A fused multiply-add rounds differently in a row's vector body and in its remainder, which
  # would tie results to the decomposition. Public, since users' kernels compile in their code.
  # icpx also regroups arithmetic, unless it is told not to. Without -fno-fast-math between them,
  # it warns that the last option overrides the first.
  target_compile_options(${target} PUBLIC
    "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise;-fno-fast-math>"
    $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE fmt::fmt ${arg_PRIVATE})
  # The target all_verify_interface_header_sets compiles each public header alone.
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERIFY_INTERFACE_HEADER_SETS ${PROJECT_IS_TOP_LEVEL})
  cartwright_compile_settings(${target})
  install(TARGETS ${target} EXPORT ${arg_EXPORT} FILE_SET HEADERS)
endfunction()

# Cartwright::<name> stands for several parts.
function(cartwright_bundle name)
  set(target cartwright_${name})
  add_library(${target} INTERFACE)
  add_library(Cartwright::${name} ALIAS ${target})
  target_link_libraries(${target} INTERFACE ${ARGN})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp)
    target_sources(${target} INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${headers})
  endif()
  install(TARGETS ${target} EXPORT CartwrightTargets FILE_SET HEADERS)
endfunction()
