// A checkpoint holds what each fluid cell sent off in its last collision. That is the same on any
// ranks and after odd and even steps, and streaming it once more restores all the rest.

#include <cartwright/error.hpp>
#include <cartwright/grid/for_each_cell.hpp>
#include <cartwright/io/checkpoint.hpp>

#include "state.hpp"

namespace cartwright {
namespace {

using detail::Addresses;
using detail::ChangeMeter;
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

/// From there to where they lie after an even number. Two cells share the places of their link.
template <class Real>
struct CrossLinks {
  Addresses at;
  Real* f;
  Box owned;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    for (int i = 1; i < at.directions; ++i) {
      if (i % 2 == 0 && owned.contains(at.on_ring(detail::moved(cell, at.velocities[i])))) continue;
      const detail::Link link = at.link(cell, i);
      const Real sent = f[link.inner];
      f[link.inner] = f[link.outer];
      f[link.outer] = sent;
    }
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

void cross_links(const Populations& set) {
  detail::in_precision(set.precision(), [&]<class Real>(Real) {
    for_each_cell("cartwright::lbm::cross_links", set.grid().owned(),
                  CrossLinks<Real>{set.addresses(), set.data<Real>(), set.grid().owned()});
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
  values.set("flow.strongest_flow", state.strongest_flow);
  values.set("flow.strongest_heat", state.strongest_heat);
  std::vector<FieldSource> fields;
  for (const Populations* set : sets_of(state))
    fields.push_back(sent_by<5, 7, 9, 19, 27>(*set, state));
  for (const auto* meter : {&state.velocity_meter, &state.temperature_meter}) {
    if (*meter) fields.emplace_back((*meter)->store(values));
  }
  state.boundaries->swap_at_thin_bodies();
  try {
    cartwright::write_checkpoint(path, fields, values);
  } catch (const Error&) {
    state.boundaries->swap_at_thin_bodies();
    throw;
  }
  state.boundaries->swap_at_thin_bodies();
}

CheckpointValues FlowSolver::read_checkpoint(const std::filesystem::path& path) {
  FlowState& state = *state_;
  CheckpointValues values = read_checkpoint_values(state.grid.comm(), path);
  state.steps = values.integer("flow.step");
  state.strongest_flow = values.number("flow.strongest_flow");
  state.strongest_heat = values.number("flow.strongest_heat");
  state.surveyed_at = -1;

  std::vector<AnyField> fields;
  for (const Populations* set : sets_of(state)) fields.push_back(set->field());
  const auto restore = [&](std::optional<ChangeMeter>& meter, const char* name, int components) {
    meter.reset();
    if (ChangeMeter::is_among(values, name))
      fields.push_back(meter.emplace(name, state.grid, components).restore(values));
  };
  restore(state.velocity_meter, detail::velocity_meter_name, state.grid.dimension());
  restore(state.temperature_meter, detail::temperature_meter_name, 1);
  cartwright::read_checkpoint(path, fields);

  if (state.steps == 0) {
    state.start(detail::InitialState(state.grid, state.problem, state.units));
    return values;
  }
  if (state.parity() == Parity::even) {
    for (const Populations* set : sets_of(state)) cross_links(*set);
  }
  state.stream_again();
  return values;
}

}  // namespace cartwright
