cmake_minimum_required(VERSION 3.25)
project(heat LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Cartwright REQUIRED)
add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE Cartwright::cartwright)
