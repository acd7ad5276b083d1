find_package(Threads REQUIRED)
cartwright_test(image_test SOURCES image_test.cpp
                LIBRARIES Cartwright::images TIFF::TIFF Threads::Threads)
target_compile_options(image_test PRIVATE -O0)
