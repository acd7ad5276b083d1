// A checkpoint holds what each fluid cell sent off in its last collision. That is the same on any
// ranks and after odd and even steps, and streaming it once more restores all the rest.

#include <cartwright/error.hpp>
#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/io/checkpoint.hpp>

#include "state.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

using detail::Addresses;
using detail::FlowState;
using detail::Parity;
using detail::Populations;

/// In the order in which they lie after an odd number of streamings.
template <class Real, int Directions>
struct Sent {
  Addresses at;
  const Real* f;
  FieldView<std::uint8_t> solid;
  Parity now;

  KOKKOS_INLINE_FUNCTION Kokkos::Array<Real, Directions> operator()(Cell cell) const {
    Kokkos::Array<Real, Directions> sent{};
    for (int i = 0; i < Directions && solid(cell) == 0; ++i)
      sent[i] = f[at.link(cell, detail::opposite(i)).leaving(now)];
    return sent;
  }
};

template <int Directions, int... Others>
FieldSource sent_by(const Populations& set, const FlowState& state) {
  if constexpr (sizeof...(Others) > 0) {
    if (set.addresses().directions != Directions) return sent_by<Others...>(set, state);
  }
  return detail::in_precision(set.precision(), [&]<class Real>(Real) -> FieldSource {
    return DerivedField<Real>(set.field().name(), state.grid,
                              Sent<Real, Directions>{set.addresses(), set.data<Real>(),
                                                     state.solid.view(), state.parity()});
  });
}

/// From their places after an odd number of streamings to those after an even number. Two cells
/// share the places of their link.
template <class Real>
void cross_links(const Addresses& at, Real* f, const Box& owned) {
  for_each_cell(
      "cartwright::lbm::cross_links", owned, KOKKOS_LAMBDA(Cell cell) {
        for (int i = 1; i < at.directions; ++i) {
          if (i % 2 == 0 && owned.contains(at.on_ring(detail::moved(cell, at.velocities[i]))))
            continue;
          const detail::Link link = at.link(cell, i);
          const Real sent = f[link.inner];
          f[link.inner] = f[link.outer];
          f[link.outer] = sent;
        }
      });
}

constexpr const char* holds_force_key = "flow.holds_force";

Field<double> field_for_force(const Grid& grid) {
  return {"force", grid, {.components = grid.dimension(), .ghost_depth = 0}};
}

template <class Real>
void copy_force_as(const FlowState& state, const FieldView<double>& stored, bool restores) {
  const detail::ForceView<Real> force = state.fields().force->view<Real>();
  const FieldView<std::uint8_t> solid = state.solid.view();
  const int axes = state.grid.dimension();
  for_each_cell(
      "cartwright::lbm::copy_force", state.grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        for (int axis = 0; axis < axes; ++axis) {
          if (restores) force(cell, axis) = static_cast<Real>(stored(cell, axis));
          stored(cell, axis) = solid(cell) == 0 ? force(cell, axis) : 0;
        }
      });
}

void copy_force(const FlowState& state, const Field<double>& stored, bool restores) {
  detail::in_precision(state.flow.precision(), [&]<class Real>(Real) {
    copy_force_as<Real>(state, stored.view(), restores);
  });
}

std::vector<const Populations*> sets_of(const FlowState& state) {
  std::vector<const Populations*> sets(1, &state.flow);
  if (state.thermal) sets.insert(sets.end(), {&state.thermal->heat, &state.thermal->carried});
  return sets;
}

}  // namespace

void FlowSolver::write_checkpoint(const std::filesystem::path& path,
                                  CheckpointValues values) const {
  FlowState& state = *state_;
  state.survey();
  values.set("flow.step", state.steps);
  values.set("flow.time", state.time());
  values.set("flow.lattice_velocity", state.problem.lattice.velocity.value_or(0));
  if (state.convergence) state.convergence->store(values);
  std::vector<FieldSource> fields;
  for (const Populations* set : sets_of(state))
    fields.push_back(sent_by<5, 7, 9, 19, 27>(*set, state));
  if (state.holds_force()) {
    const Field<double> force = field_for_force(state.grid);
    copy_force(state, force, /*restores=*/false);
    fields.emplace_back(force);
    values.set(holds_force_key, std::int64_t{1});
  }
  const auto bounce_again = [&] {
    state.boundaries->swap_at_thin_bodies();
    if (state.thermal) state.heat_boundaries->apply_at_thin_bodies(state.parity());
  };
  state.boundaries->swap_at_thin_bodies();
  if (state.thermal) state.heat_boundaries->undo_at_thin_bodies(state.parity());
  try {
    cartwright::write_checkpoint(path, fields, values);
  } catch (const Error&) {
    bounce_again();
    throw;
  }
  bounce_again();
}

CheckpointValues FlowSolver::read_checkpoint(const std::filesystem::path& path) {
  FlowState& state = *state_;
  CheckpointValues values = read_checkpoint_values(state.grid.comm(), path);
  const std::int64_t steps = values.integer("flow.step");
  const LatticeModel& lattice = state.problem.lattice;
  if (!lattice.tau && values.contains("flow.lattice_velocity") &&
      values.number("flow.lattice_velocity") != lattice.velocity) {
    throw InputError(
        fmt::format("the checkpoint has another time step; set LatticeModel::velocity to {}",
                    values.number("flow.lattice_velocity")),
        "LatticeModel::velocity");
  }
  std::optional<detail::Convergence> convergence = detail::Convergence::restored(state, values);
  std::vector<AnyField> fields;
  for (const Populations* set : sets_of(state)) fields.push_back(set->field());
  std::optional<Field<double>> force;
  if (values.contains(holds_force_key) && state.buoyant_force)
    fields.emplace_back(force.emplace(field_for_force(state.grid)));
  cartwright::read_checkpoint(path, fields);
  state.steps = steps;
  state.surveyed_at = -1;
  state.convergence = std::move(convergence);
  if (plan_.until.steady) measure_change();

  if (state.steps == 0) {
    state.start(detail::InitialState(state.grid, state.problem, state.units));
    return values;
  }
  if (state.parity() == Parity::even) {
    detail::in_precision(state.flow.precision(), [&]<class Real>(Real) {
      for (const Populations* set : sets_of(state))
        cross_links(set->addresses(), set->data<Real>(), state.grid.owned());
    });
  }
  state.stream_again();
  if (force) copy_force(state, *force, /*restores=*/true);
  return values;
}

}  // namespace cartwright
