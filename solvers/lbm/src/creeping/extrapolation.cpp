#include "extrapolation.hpp"

#include "extrapolation_kernels.hpp"
#include "state.hpp"

#include <algorithm>
#include <cfloat>
#include <numbers>

namespace cartwright::detail {
namespace {

constexpr int depth = Extrapolation::depth;
constexpr const char* marks_key = "flow.extrapolation.marks";

// Of the widest pore. Beyond it a jump could find a steady state that the flow would leave.
constexpr double creeping_reynolds = 10;

// Plain steps keep lowering the change. If jumps have not for so many marks, the stretch doubles.
constexpr std::int64_t patience = 20;
constexpr std::int64_t most_doublings = 3;

/// A jump over many stretches would magnify the sound that is left.
std::int64_t first_stretch(double viscous_steps) {
  constexpr double most_in_a_time_constant = 40;
  std::int64_t stretch = Extrapolation::shortest_stretch;
  while (most_in_a_time_constant * static_cast<double>(stretch) < viscous_steps) stretch *= 2;
  return stretch;
}

/// Calls `work` with values of the velocity set and of the floating-point type.
template <class Work>
void for_lattice(const Populations& flow, const Work& work) {
  in_precision(flow.precision(), [&]<class Real>(Real real) {
    const int directions = flow.addresses().directions;
    directions == 9 ? work(Q9{}, real) : directions == 19 ? work(Q19{}, real) : work(Q27{}, real);
  });
}

ItemOfCell items_of(const FlowState& state) {
  return {state.flow.addresses().slots, state.grid.owned()};
}

template <class L, class Real>
CellHistory<L, Real> history_of(const FlowState& state, const Extrapolation::Memory& memory) {
  return {state.flow.addresses(),
          state.flow.data<Real>(),
          state.fields().force->view<Real>(),
          state.solid.view(),
          state.grid.owned(),
          reinterpret_cast<Real*>(memory.at_mark.data()),
          memory.before_mark.data(),
          memory.changes.data(),
          memory.states.data(),
          memory.marks,
          state.parity()};
}

template <class T, int Count>
FieldSink list_in_file(const FlowState& state, const char* name, T* items) {
  const auto take = [&state, items](const Box& box, const void* values) {
    for_each_cell("cartwright::lbm::restore", box,
                  ItemsFromFile<T, Count>{items_of(state), state.solid.view(), items, box,
                                          static_cast<const T*>(values)});
  };
  return {DerivedField<T>(name, state.grid,
                          ItemsInFile<T, Count>{items_of(state), state.solid.view(), items}),
          take};
}

/// By Gauss and Jordan. The changes are rounded, and leave out the stress. Without a penalty, large
/// shares that cancel would fit those errors.
Kokkos::Array<double, depth> least_squares(std::array<std::array<double, depth + 1>, depth> rows) {
  constexpr double penalty = 1e-4;
  for (int i = 0; i < depth; ++i) rows.at(i).at(i) *= 1 + penalty;
  const auto counts = [&](int i) { return rows.at(i).at(i) > 0; };
  for (int i = 0; i < depth; ++i) {
    for (int other = 0; other < depth && counts(i); ++other) {
      const double factor = other == i ? 0 : rows.at(other).at(i) / rows.at(i).at(i);
      for (int k = 0; k <= depth; ++k) rows.at(other).at(k) -= factor * rows.at(i).at(k);
    }
  }
  Kokkos::Array<double, depth> shares{};
  for (int i = 0; i < depth; ++i) shares[i] = counts(i) ? rows.at(i).back() / rows.at(i).at(i) : 0;
  return shares;
}

double epsilon_of(const FlowState& state) {
  return state.flow.precision() == Precision::float32 ? FLT_EPSILON : DBL_EPSILON;
}

/// What one rounding of the populations does to the moments.
double rounding_in(const FlowState& state, const Extrapolation::Sums& sums) {
  return epsilon_of(state) *
         std::sqrt((sums.speed_squared + sums.density_squared) / state.fluid_cells);
}

bool is_only_noise(const FlowState& state, const Extrapolation::Sums& sums) {
  return std::sqrt((sums.density_change + sums.momentum_change) / state.fluid_cells) <=
         Convergence::jitter * rounding_in(state, sums);
}

}  // namespace

Extrapolation::Extrapolation(const FlowState& state, double viscous_steps)
    : viscous_steps_(viscous_steps), stretch_(first_stretch(viscous_steps)) {
  const auto items = static_cast<std::size_t>(state.flow.parts().all.size());
  const std::size_t moments = items * (state.grid.dimension() + 1);
  memory_.at_mark = Kokkos::View<std::byte*>(
      "cartwright::lbm::at_mark", moments * (state.flow.precision() == Precision::float32 ? 4 : 8));
  memory_.before_mark =
      Kokkos::View<std::uint16_t*>("cartwright::lbm::before_mark", moments - items);
  memory_.changes = Kokkos::View<std::uint16_t*>("cartwright::lbm::changes", moments * depth);
  memory_.states = Kokkos::View<float*>("cartwright::lbm::states", moments * depth);
}

double Extrapolation::bytes_per_cell(int dimension, bool in_float) {
  return (dimension + 1) *
             ((in_float ? 4.0 : 8.0) + 1.0 * depth * (sizeof(std::uint16_t) + sizeof(float))) +
         1.0 * dimension * sizeof(std::uint16_t);
}

const Extrapolation::Sums& Extrapolation::measure(const FlowState& state) {
  if (std::exchange(measured_at_, state.steps) == state.steps) return sums_;
  for_lattice(state.flow, [&]<class L, class Real>(L, Real) {
    const MeasureStretch<L, Real> kernel{history_of<L, Real>(state, memory_)};
    const auto terms = reduce_cells(op::sum, state.grid.comm(), state.flow.parts().all, kernel);
    int next = 0;
    for (int row = 0; row < depth; ++row) {
      for (int column = row; column < depth; ++column)
        sums_.normal.at(row).at(column) = sums_.normal.at(column).at(row) = terms[next++];
      sums_.normal.at(row).back() = terms[next++];
    }
    for (double* sum : {&sums_.density_change, &sums_.momentum_change, &sums_.speed_squared,
                        &sums_.density_squared, &sums_.speed})
      *sum = terms[next++];
    if (!state.sealed_density) return;
    // All densities may drift alike for ever, which changes nothing else.
    const auto common = [&](int a, int b) {
      return terms[next + a] * terms[next + b] / state.fluid_cells;
    };
    for (int row = 0; row < depth; ++row) {
      for (int column = 0; column <= depth; ++column)
        sums_.normal.at(row).at(column) -= common(row, column) / 3;
    }
    sums_.density_change = std::max(0.0, sums_.density_change - common(depth, depth));
  });
  return sums_;
}

void Extrapolation::look_before_mark(const FlowState& state) const {
  for_lattice(state.flow, [&]<class L, class Real>(L, Real) {
    for_each_cell("cartwright::lbm::before_mark", state.flow.parts().all,
                  LookBeforeMark<L, Real>{history_of<L, Real>(state, memory_)});
  });
}

bool Extrapolation::jump(FlowState& state) {
  const Sums& sums = measure(state);
  const double viscosity = (state.units.tau - 0.5) / 3;
  const double width = std::numbers::pi * std::sqrt(viscosity * viscous_steps_);
  if (!(std::sqrt(sums.speed_squared / state.fluid_cells) * width < creeping_reynolds * viscosity))
    return false;
  if (const double change = sums.momentum_change + sums.density_change / 3;
      memory_.marks <= 1 || change < least_change_) {
    least_change_ = change;
    best_mark_ = memory_.marks;
  }
  if (memory_.marks - best_mark_ > std::max(patience, best_mark_ / 4)) {
    stretch_ *= 2;
    memory_.marks = best_mark_ = 0;
    return stretch_ <= first_stretch(viscous_steps_) << most_doublings;
  }
  const Kokkos::Array<double, depth> shares =
      is_only_noise(state, sums) ? Kokkos::Array<double, depth>{} : least_squares(sums.normal);
  for_lattice(state.flow, [&]<class L, class Real>(L, Real) {
    for_each_cell("cartwright::lbm::extrapolate", state.flow.parts().all,
                  JumpAhead<L, Real>{history_of<L, Real>(state, memory_), shares});
  });
  ++memory_.marks;
  return true;
}

/// Viscosity takes away what changes the momentum within `viscous_steps_`. What changes the density
/// is a divergence of the velocity, which can add up over half the domain; its error then counts
/// against the mean speed, since all of that flow may pass through one throat.
Extrapolation::Progress Extrapolation::progress(const FlowState& state) {
  const Sums& sums = measure(state);
  const auto per_step = [&](double squares) {
    return std::sqrt(squares / state.fluid_cells) / static_cast<double>(stretch_);
  };
  const double unevenness =
      sums.speed > 0 ? std::sqrt(sums.speed_squared * state.fluid_cells) / sums.speed : 1;
  const double way = unevenness * std::ranges::max(state.grid.decomposition().cells()) / 2;
  const double lasting = std::max(viscous_steps_, 2.0 * static_cast<double>(stretch_));
  const double speed = std::sqrt(sums.speed_squared / state.fluid_cells);
  const double rounding = rounding_in(state, sums);
  const double to_go =
      way * per_step(sums.density_change) + lasting * per_step(sums.momentum_change);
  return {speed, Convergence::jitter * rounding, is_only_noise(state, sums) ? 0 : to_go,
          Convergence::dropped_in_a_step * (way * rounding + lasting * epsilon_of(state) * speed)};
}

std::vector<FieldSink> Extrapolation::sinks(const FlowState& state) const {
  std::vector<FieldSink> all;
  for_lattice(state.flow, [&]<class L, class Real>(L, Real) {
    using History = CellHistory<L, Real>;
    const History lists = history_of<L, Real>(state, memory_);
    all = {list_in_file<Real, History::moments>(state, "at_mark", lists.at_mark),
           list_in_file<std::uint16_t, axes_of<L>>(state, "before_mark", lists.before_mark),
           list_in_file<std::uint16_t, History::entries>(state, "past_changes", lists.changes),
           list_in_file<float, History::entries>(state, "past_states", lists.states)};
  });
  return all;
}

void Extrapolation::store(const FlowState& state, CheckpointValues& values,
                          std::vector<FieldSource>& fields) const {
  values.set(marks_key, memory_.marks);
  values.set("flow.extrapolation.stretch", stretch_);
  values.set("flow.extrapolation.best_mark", best_mark_);
  values.set("flow.extrapolation.least_change", least_change_);
  for (const FieldSink& sink : sinks(state)) fields.push_back(sink.like);
}

bool Extrapolation::is_in(const CheckpointValues& values) { return values.contains(marks_key); }

void Extrapolation::restore(const CheckpointValues& values) {
  memory_.marks = values.integer(marks_key);
  stretch_ = values.integer("flow.extrapolation.stretch");
  best_mark_ = values.integer("flow.extrapolation.best_mark");
  least_change_ = values.number("flow.extrapolation.least_change");
  measured_at_ = -1;
}

}  // namespace cartwright::detail
