# Links to stand-ins for METIS 5.1 and for 5.2, which calls GKlib. Needs `module`, `work`,
# `compiler`, `archiver` and `generator`.

file(REMOVE_RECURSE ${work})

function(install_library prefix name source)
  file(WRITE ${work}/${prefix}/${name}.cpp "extern \"C\" { ${source} }")
  file(MAKE_DIRECTORY ${work}/${prefix}/lib)
  set(how WORKING_DIRECTORY ${work}/${prefix} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${compiler} -fPIC -c ${name}.cpp ${how})
  execute_process(COMMAND ${archiver} rcs lib/lib${name}.a ${name}.o ${how})
endfunction()

set(partition "int METIS_PartGraphRecursive(...)")
set(gklib "int gk_function() { return 0; }")
install_library(whole metis "${partition} { return 0; }")
foreach(prefix apart beside)
  install_library(${prefix} metis "int gk_function(); ${partition} { return gk_function(); }")
endforeach()
foreach(prefix whole apart beside)
  file(WRITE ${work}/${prefix}/include/metis.h "extern \"C\" ${partition};")
endforeach()
install_library(beside GKlib "${gklib}")
install_library(gklib GKlib "${gklib}")

file(WRITE ${work}/user/main.cpp "#include <metis.h>\nint main() { METIS_PartGraphRecursive(); }")
file(WRITE ${work}/user/CMakeLists.txt "cmake_minimum_required(VERSION 3.25)
  project(User CXX)
  foreach(places CMAKE_SYSTEM_PATH CMAKE_ENVIRONMENT_PATH SYSTEM_ENVIRONMENT_PATH)
    set(CMAKE_FIND_USE_\${places} OFF)
  endforeach()
  include(\"${module}\")
  add_executable(user main.cpp)
  target_link_libraries(user CartwrightMetis)")

# Configures and builds with the further arguments. The output must match `expected`.
function(expect expected)
  file(REMOVE_RECURSE ${work}/build)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env --unset=GKlib_ROOT
            ${CMAKE_CTEST_COMMAND} --build-and-test ${work}/user ${work}/build
            --build-generator ${generator} --build-options -DCMAKE_CXX_COMPILER=${compiler} ${ARGN}
            --test-command ${CMAKE_COMMAND} -E echo "it links"
    OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT output MATCHES "${expected}")
    message(FATAL_ERROR "Expected '${expected}' with ${ARGN}, in:\n${output}")
  endif()
endfunction()

expect("it links" -DMETIS_ROOT=${work}/whole)
expect("it links" -DMETIS_ROOT=${work}/beside)
expect("it links" -DMETIS_ROOT=${work}/apart -DGKlib_ROOT=${work}/gklib)
expect("point[ \n]+GKlib_ROOT" -DMETIS_ROOT=${work}/apart)
