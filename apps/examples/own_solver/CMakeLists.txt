cmake_minimum_required(VERSION 3.25)
project(own_solver LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Cartwright REQUIRED COMPONENTS driver)
add_executable(own_solver own_solver.cpp)
target_link_libraries(own_solver PRIVATE Cartwright::driver)
