// Two solvers, each on its own ranks and grid, coupled over a bipartite communicator: a hot plate
// and a cold one. Every cell relaxes to the other plate's mean temperature, so the difference of
// the two means shrinks by the same factor in every step.
#include <cartwright/cartwright.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>

using namespace cartwright;

namespace {

constexpr double tolerance = 1e-3;

class Plate {
 public:
  /// `coupling` is the share of its distance to the other plate's mean that a cell goes in a step.
  Plate(const Communicator& comm, int cells, double coupling)
      : grid_(comm, {.cells = {cells, cells}, .stencil = D2Q5, .size = {1.0, 1.0}}),
        temperature_("temperature", grid_),
        coupling_(coupling) {}

  /// A ramp along x with the given mean.
  void heat(double mean) const {
    const Geometry geometry = grid_.geometry();
    fill(temperature_, KOKKOS_LAMBDA(Cell c) { return 2 * mean * geometry.center(c).x; });
  }

  void step(double other_mean) const {
    const double coupling = coupling_;
    const auto update = KOKKOS_LAMBDA(Near<double> n) {
      const double conducted = n(-1, 0) + n(1, 0) + n(0, -1) + n(0, 1) - 4 * n(0, 0);
      return n(0, 0) + 0.2 * conducted + coupling * (other_mean - n(0, 0));
    };
    iterate(temperature_, 1, update);
  }

  /// What this rank's cells add to the plate's mean temperature.
  [[nodiscard]] double share_of_mean() const {
    const auto cells = temperature_.kokkos_view();
    const int width = cells.extent_int(0);
    const auto add_cell = KOKKOS_LAMBDA(int i, double& sum) {
      sum += cells(i % width, i / width, 0, 0);
    };
    double total = 0;
    Kokkos::parallel_reduce("mean", cells.size(), add_cell, total);
    return total * grid_.geometry().cell_volume();
  }

 private:
  Grid grid_;
  Field<double> temperature_;
  double coupling_;
};

}  // namespace

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Communicator& world = env.world();
  if (world.size() < 2) throw InputError("each solver needs a rank; start 2 or more with mpirun");

  // [bipartite]
  const bool is_hot = world.rank() < world.size() / 2;
  const Communicator both = world.make_bipartite(is_hot);
  const Communicator own = both.base();  // this solver's ranks, fully connected
  // [bipartite]
  const Plate plate = is_hot ? Plate(own, 24, 0.02) : Plate(own, 40, 0.06);
  plate.heat(is_hot ? 100 : 20);

  int steps = 0;
  double other_mean = 0;
  // [coupling]
  const Root first_hot_rank = is_hot ? Root::local(0) : Root::remote(0);
  for (;; ++steps) {
    const double share = plate.share_of_mean();
    other_mean = both.allreduce(share, op::sum);  // the sum over the other group

    // The hot solver decides when both stop.
    bool done = is_hot && std::abs(own.allreduce(share, op::sum) - other_mean) < tolerance;
    both.bcast(done, first_hot_rank);  // reaches the cold ranks only
    if (done) break;
    plate.step(other_mean);
  }
  // [coupling]

  if (world.rank() == 0) {
    std::cout << std::setprecision(12) << "steps " << steps << ", cold plate " << other_mean
              << '\n';
  }
}
