// The flow solver as a library: a cylinder in a channel at Re 20, run until it is steady.
#include <cartwright/cartwright.hpp>
#include <cartwright/solvers/lbm.hpp>

#include <iostream>

using namespace cartwright;

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Grid grid(env.world(), {.cells = {220, 41}, .stencil = D2Q9, .size = {2.2, 0.41}});
  FlowProblem problem{.fluid = {.density = 1, .viscosity = 1e-3}, .reference = {.velocity = 0.2}};
  problem.boundaries[Face::x_min] = VelocityOpening{{Expression::parse("1.2*y*(0.41-y)/0.41^2")}};
  problem.boundaries[Face::x_max] = PressureOpening{0};
  problem.obstacles.push_back({"cylinder", Shape::sphere({0.2, 0.2}, 0.05)});

  FlowSolver solver(grid, problem, {.steady = 1e-5});
  for (const Warning& warning : solver.run()) std::cerr << warning.text << '\n';
  write_hdf5("flow.hdf", solver.velocity(), solver.pressure());
  const Point force = solver.forces()[0];

  if (env.world().rank() == 0) std::cout << "drag coefficient " << force.x / 0.002 << '\n';
}
