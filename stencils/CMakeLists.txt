cartwright_layer(stencils
  HEADERS
    detail/checksum.hpp detail/encoding.hpp detail/files.hpp detail/text.hpp
    error.hpp lattice.hpp naming.hpp stencil.hpp
  SOURCES catalog.cpp checksum.cpp encoding.cpp files.cpp naming.cpp stencil.cpp text.cpp)
