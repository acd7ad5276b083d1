// The same smoothing step at each level of the library. The manual's snippets are cut from here.
#include <cartwright/cartwright.hpp>

#include <iostream>
#include <vector>

using namespace cartwright;

namespace {

void set_up(const Field<double>& u) {
  fill(u, KOKKOS_LAMBDA(Cell c) { return 1.0 * c.x * c.y; });
  // [boundaries]
  u.set_boundary(FixedValue{0.0});  // all walls
  u.set_boundary(Face::y_min, FixedGradient{2.0});
  const auto ramp = KOKKOS_LAMBDA(Ghost<double> ghost) {
    const double on_wall = ghost.position.x + 0.01 * static_cast<double>(ghost.step);
    return 2 * on_wall - ghost.mirror;
  };
  u.set_boundary(Face::y_max, ramp);
  // [boundaries]
}

/// Returns the largest change.
double step_with_sweep(const Field<double>& next, const Field<double>& u) {
  // [sweep]
  const auto average = KOKKOS_LAMBDA(Near<double> n) {
    return 0.25 * (n(-1, 0) + n(1, 0) + n(0, -1) + n(0, 1));
  };
  sweep(next, average, u);
  const auto distance = KOKKOS_LAMBDA(double a, double b) { return a > b ? a - b : b - a; };
  const double change = reduce(op::max, distance, pointwise(next), pointwise(u));
  // [sweep]
  return change;
}

void step_by_hand(const Field<double>& next, const Field<double>& u) {
  const Grid& grid = u.grid();
  // [kernels]
  const FieldView<double> in = u.view();
  const FieldView<double> out = next.view();
  const auto update = KOKKOS_LAMBDA(Cell c) {
    out(c) = 0.25 * (in(c.x - 1, c.y) + in(c.x + 1, c.y) + in(c.x, c.y - 1) + in(c.x, c.y + 1));
  };
  Exchange exchange = start_exchange(u);
  for_each_cell("core", grid.core(), update);
  exchange.wait();
  for (const Box& box : grid.shell()) for_each_cell("shell", box, update);
  // [kernels]
}

bool same_bits(const Field<double>& a, const Field<double>& b) {
  return reduce(
      op::logical_and, KOKKOS_LAMBDA(double x, double y) { return x == y; }, pointwise(a),
      pointwise(b));
}

/// Whether each rank hears from the ranks that its graph names.
bool neighbors_answer(const Communicator& world) {
  // [graph]
  const Communicator named = world.with_naming(CartesianNaming({world.size(), 1}, {true, true}));
  const Communicator graph = named.make_graph(moore(2));  // ranks are reordered here

  const std::vector<int> theirs = graph.allgather(graph.rank());  // over the neighborhood
  const bool right = theirs == graph.neighborhood().sources;
  return graph.base().allreduce(right, op::logical_and);  // over all ranks
  // [graph]
}

}  // namespace

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  // [grid]
  const Grid grid(
      env.world(),
      {.cells = {120, 80}, .stencil = D2Q5, .periodic = {true, false}, .size = {3.0, 2.0}});
  const Field<double> u("u", grid);
  // [grid]
  const Field<double> swept("swept", grid);
  const Field<double> by_hand("by hand", grid);
  set_up(u);
  const double change = step_with_sweep(swept, u);
  step_by_hand(by_hand, u);

  // [files]
  SnapshotSeries series("levels");  // levels/fields_STEP.hdf and levels/fields.xmf
  const std::filesystem::path file = series.write({u, swept}, {.step = 1, .time = 0.5});
  read_hdf5(file, u, "swept");
  // [files]

  const bool agree = same_bits(u, by_hand) && neighbors_answer(env.world());
  if (env.world().rank() == 0) {
    std::cout << "change " << change << (agree ? ", all levels agree\n" : ", the levels differ\n");
  }
  return agree ? 0 : 1;
}
