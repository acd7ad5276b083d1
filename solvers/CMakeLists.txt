cartwright_layer(solvers
  HEADERS
    solvers/detail/operations.hpp solvers/expression.hpp solvers/grid_expression.hpp
    solvers/heat.hpp solvers/shape.hpp solvers/time_steps.hpp
  SOURCES
    expression.cpp grid_expression.cpp shape.cpp time_steps.cpp
    heat/explicit.cpp heat/medium.cpp heat/probes.cpp heat/solver.cpp heat/steady.cpp
    heat/walls.cpp
  PUBLIC cartwright_framework)
