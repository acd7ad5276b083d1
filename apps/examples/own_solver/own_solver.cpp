// Fisher's equation in two dimensions, du/dt = D laplacian(u) + r u (1 - u), as a whole program.
#include <cartwright/driver.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/grid/sweep.hpp>

using namespace cartwright;
using namespace cartwright::driver;

void solve(const Job& job) {
  if (job.dimension() != 2) job.root.at("domain.cells").fail("give two axes, as in [200, 100]");
  const Grid grid(job.world, job.grid);
  const Field<double> u("density", grid);
  fill(u, job.root.at("initial").expression());
  for (const auto& [face, wall] : read_walls(job.root.find("boundaries"), job.grid))
    u.set_boundary(face, FixedValue{wall->at("density").number()});

  const Point h = grid.geometry().spacing;
  const double along_x = job.root.at("diffusivity").number() / (h.x * h.x);
  const double along_y = job.root.at("diffusivity").number() / (h.y * h.y);
  const double growth = job.root.number("growth").value_or(0);
  const double dt = 1 / (3 * (along_x + along_y) + 20 * growth);  // keeps u between 0 and 1
  const auto step = KOKKOS_LAMBDA(Near<double> n) {
    const double spread = along_x * (n(-1, 0) - 2 * n() + n(1, 0)) +  //
                          along_y * (n(0, -1) - 2 * n() + n(0, 1));
    return n() + dt * (spread + growth * n() * (1 - n()));
  };

  const auto advance = [&](std::int64_t steps) { iterate(u, steps, pure(step)); };
  const auto measure = [&] {
    return Measurements{{"", "", "population", reduce(op::sum, u) * h.x * h.y}};
  };
  run_fields(job, {.fields = {u}, .time_step = dt, .advance = advance, .measure = measure});
}

int main(int argc, char** argv) {
  const Form wall = takes::keys({{"density", takes::number(), "on the face", Key::required}});
  const std::vector<Key> keys{
      {"diffusivity", takes::positive(), "D, in m²/s", Key::required},
      {"growth", takes::positive(), "r, in 1/s; by default there is none"},
      {"initial", takes::formula(), "the density at the start, from 0 to 1", Key::required},
      {"boundaries", takes::faces(wall), "nothing crosses the other faces"},
  };
  return run_program(argc, argv,
                     {.name = "own_solver",
                      .description = "A population that spreads and grows.",
                      .keys = keys,
                      .fields = {"density"},
                      .run = solve});
}
