cartwright_layer(solvers
  HEADERS
    solvers/detail/operations.hpp solvers/expression.hpp solvers/grid_expression.hpp
    solvers/grid_shape.hpp solvers/heat.hpp solvers/shape.hpp solvers/time_steps.hpp
  SOURCES
    expression.cpp grid_expression.cpp time_steps.cpp
    geometry/formula.cpp geometry/grid_shape.cpp geometry/mapped_file.cpp geometry/mesh.cpp
    geometry/primitives.cpp geometry/region.cpp geometry/stl_file.cpp geometry/surface.cpp
    geometry/triangle_tree.cpp geometry/voxels.cpp
    heat/explicit.cpp heat/medium.cpp heat/probes.cpp heat/solver.cpp heat/steady.cpp
    heat/walls.cpp
  PUBLIC cartwright_framework)
