// The long calls on fields, which Ctrl-C must be able to stop.

#include <cartwright/grid/gather.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/solvers/elliptic.hpp>
#include <cartwright/solvers/term_stages.hpp>

#include "bindings.hpp"

#include <algorithm>
#include <bit>

namespace cartwright::python {
namespace {

// Steps are fastest in batches of several passes, each of which is up to 16 steps deep. Ctrl-C is
// seen between batches. Their lengths change no result.
constexpr std::int64_t steps_in_a_pass = 16;
constexpr double steps_in_a_good_batch = 128;
constexpr double updates_in_the_first_batch = 3e8;
constexpr double usual_batch_seconds = 0.25;
constexpr double longest_batch_seconds = 2;

std::int64_t first_batch(const Grid& grid) {
  const double cells = static_cast<double>(grid.domain().size()) / grid.comm().size();
  const double steps = std::clamp(updates_in_the_first_batch / cells, 1.0, steps_in_a_good_batch);
  return static_cast<std::int64_t>(std::bit_floor(static_cast<unsigned>(steps)));
}

std::int64_t batch_after(std::int64_t steps, double seconds) {
  const auto last = static_cast<double>(steps);
  const double rate = last / std::max(seconds, 1e-9);
  const double wanted = std::max(usual_batch_seconds * rate, steps_in_a_good_batch);
  const auto next = static_cast<std::int64_t>(
      std::min({wanted, longest_batch_seconds * rate, steps_in_a_good_batch * last}));
  return next > steps_in_a_pass ? next - next % steps_in_a_pass : std::max<std::int64_t>(next, 1);
}

bool is_finite(const Field<double>& field) {
  Term largest;
  for (int component = 0; component < field.components(); ++component) {
    const Term size = Term::apply("abs", std::vector{Term::input(0, component)});
    largest = component == 0 ? size : Term::apply("max", std::vector{largest, size});
  }
  return std::isfinite(reduce(op::max, largest, {field}));
}

struct IndexIfNotFinite {
  Box domain;
  int component;

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(Near<double> near) const {
    const double value = near[component]();
    return value * 0 == 0 ? domain.size() : index_in(domain, near.cell());
  }
};

/// A cell and its value, whatever the ranks.
std::pair<std::vector<int>, double> first_not_finite(const Field<double>& field) {
  const Box domain = field.domain();
  for (int component = 0; component < field.components(); ++component) {
    const auto index = reduce(op::min, IndexIfNotFinite{domain, component}, pointwise(field));
    if (index == domain.size()) continue;
    const Cell cell = domain.cell(index);
    return {{cell.x, cell.y, cell.z}, gather(field, std::vector{cell}, component).front()};
  }
  return {{0, 0, 0}, 0};
}

/// One of the `watched` fields that is no longer finite, and the steps of the batch that did it.
using Loss = std::pair<std::size_t, std::int64_t>;

/// Stops after a batch that has left NaN or infinity in a watched field, unless one began with any.
std::optional<Loss> take_steps(const Grid& grid, const Stages& stages, std::int64_t steps,
                               double dt, std::vector<Field<double>> watched) {
  if (!std::ranges::all_of(watched, is_finite)) watched.clear();
  for (std::int64_t batch = first_batch(grid);;) {
    const std::int64_t count = std::min(batch, steps);
    const double start = MPI_Wtime();
    iterate({count, dt}, stages);
    Kokkos::fence();
    const double seconds = MPI_Wtime() - start;
    const auto lost = std::ranges::find_if_not(watched, is_finite);
    if (lost != watched.end()) return Loss(lost - watched.begin(), count);
    steps -= count;
    if (steps == 0) return std::nullopt;
    stop_if_interrupted(grid.comm());
    batch = batch_after(count, grid.comm().allreduce(seconds, op::max));
  }
}

}  // namespace

void bind_steps(py::module_& module) {
  module.def("iterate", take_steps);
  module.def("first_not_finite", first_not_finite);
  py::class_<EllipticSolver>(module, "EllipticSolver")
      .def(py::init([](const Field<double>& u, const Coefficient& a, const Coefficient& b,
                       double tolerance, double most_imbalance) {
        return EllipticSolver(u, {a, b, tolerance, most_imbalance});
      }))
      .def("solve", [](const EllipticSolver& solver, const Grid& grid, const Coefficient& f) {
        const EllipticSolver::Result result =
            solver.solve(f, [&] { stop_if_interrupted(grid.comm()); });
        return std::tuple(result.iterations, result.residual, result.imbalance);
      });
}

}  // namespace cartwright::python
