# Finds what Cartwright::driver links to. Installed with the package, whose other parts need none of it.

find_package(Threads ${cartwright_driver_need})
find_package(yaml-cpp ${cartwright_driver_need})
set(cartwright_yaml yaml-cpp) # before version 0.8
if(TARGET yaml-cpp::yaml-cpp)
  set(cartwright_yaml yaml-cpp::yaml-cpp)
endif()
