# Only the tests of kernels need vector code, and of the others only a few need any speed. They
# compile in a fraction of the time with -O0 or -O1.
add_subdirectory(comm)
add_subdirectory(groups)
add_subdirectory(grid)
add_subdirectory(images)
add_subdirectory(io)
add_subdirectory(bench)
