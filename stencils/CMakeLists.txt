cartwright_layer(stencils
  HEADERS detail/text.hpp error.hpp lattice.hpp naming.hpp stencil.hpp
  SOURCES catalog.cpp naming.cpp stencil.cpp text.cpp)
