cartwright_layer(stencils
  HEADERS detail/files.hpp detail/text.hpp error.hpp lattice.hpp naming.hpp stencil.hpp
  SOURCES catalog.cpp files.cpp naming.cpp stencil.cpp text.cpp)
