// Particles drift once round the middle of a rotating fluid, and move from rank to rank with it.
// At the end each should be where it began.
#include <cartwright/cartwright.hpp>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>

using namespace cartwright;

namespace {

struct Particle {
  Point start;
  Point position;
};

/// `from`, moved for `time` at the velocities that the field has at `at`.
std::vector<Point> moved(std::vector<Point> from, const Field<double>& velocity,
                         const std::vector<Point>& at, double time) {
  // [sample]
  const std::vector<double> there = sample(velocity, at);  // whichever ranks own those points
  for (std::size_t i = 0; i < from.size(); ++i) {
    from[i].x += time * there[2 * i];
    from[i].y += time * there[2 * i + 1];
  }
  // [sample]
  return from;
}

void drift(std::vector<Particle>& particles, const Field<double>& velocity, double time) {
  std::vector<Point> now(particles.size());
  for (std::size_t i = 0; i < now.size(); ++i) now[i] = particles[i].position;
  const std::vector<Point> midway = moved(now, velocity, now, time / 2);
  const std::vector<Point> next = moved(now, velocity, midway, time);
  for (std::size_t i = 0; i < now.size(); ++i) particles[i].position = next[i];
}

void migrate(std::vector<Particle>& particles, const Grid& grid) {
  // [migrate]
  std::vector<int> owners(particles.size());
  for (std::size_t i = 0; i < owners.size(); ++i)
    owners[i] = grid.owner_of(grid.cell_at(particles[i].position));
  grid.comm().alltoall_crs(owners, particles, particles);
  // [migrate]
}

void set_rotating(const Field<double>& velocity) {
  const Geometry geometry = velocity.grid().geometry();
  fill(
      velocity, KOKKOS_LAMBDA(Cell c) {
        return Kokkos::Array<double, 2>{-geometry.center(c).y, geometry.center(c).x};
      });
}

}  // namespace

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Grid grid(env.world(),
                  {.cells = {48, 48}, .stencil = D2Q5, .size = {2.0, 2.0}, .origin = {-1.0, -1.0}});
  const Field<double> velocity("velocity", grid, {.components = 2});
  set_rotating(velocity);

  constexpr int count = 1000;
  constexpr int steps = 200;
  const Communicator& comm = grid.comm();
  std::vector<Particle> particles;
  for (int i = comm.rank(); i < count; i += comm.size()) {
    const double radius = 0.9 * (i + 1) / count;
    const Point start{radius * std::cos(i), radius * std::sin(i)};
    particles.push_back({start, start});
  }
  for (int step = 0; step < steps; ++step) {
    drift(particles, velocity, 2 * std::numbers::pi / steps);
    migrate(particles, grid);
  }

  double error = 0;
  int at_home = 0;
  for (const auto& [start, position] : particles) {
    error = std::max(error, std::hypot(position.x - start.x, position.y - start.y));
    if (grid.owned().contains(grid.cell_at(position))) ++at_home;
  }
  error = comm.allreduce(error, op::max);
  at_home = comm.allreduce(at_home, op::sum);
  if (comm.rank() == 0)
    std::cout << std::setprecision(17) << "particles " << at_home << ", error " << error << '\n';
}
