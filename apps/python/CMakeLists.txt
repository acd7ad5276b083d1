# Without pip, the package is for the interpreter that runs the tests.
if(NOT Python_EXECUTABLE)
  find_program(CARTWRIGHT_PYTHON python3 HINTS /usr/bin REQUIRED)
  set(Python_EXECUTABLE ${CARTWRIGHT_PYTHON})
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
pybind11_add_module(cartwright_python NO_EXTRAS ${sources})
target_link_libraries(cartwright_python PRIVATE
  cartwright_heat_program cartwright_lbm_program cartwright_stencil_program Cartwright::linear)
cartwright_compile_settings(cartwright_python)
target_compile_options(cartwright_python PRIVATE -O1) # it only hands calls on

# With PYTHONPATH set to the folder `python` of the build, the package can be imported from there.
set(package ${PROJECT_BINARY_DIR}/python/cartwright)
set_target_properties(cartwright_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS cartwright/*.py cartwright/*.pyi cartwright/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()

if(SKBUILD)
  install(TARGETS cartwright_python LIBRARY DESTINATION cartwright COMPONENT python)
endif()
