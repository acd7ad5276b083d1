add_executable(heat examples/heat/heat.cpp)
target_link_libraries(heat PRIVATE cartwright)
