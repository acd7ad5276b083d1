#pragma once

#include <cartwright/grid/field.hpp>
#include <cartwright/grid/reduce.hpp>
#include <cartwright/io/checkpoint_values.hpp>

#include "lattices.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cartwright::detail {

/// Root mean squares over all cells.
struct Change {
  double difference;
  double value;
  double companion;
};

/// Remainders after division by a power of two, which are exact.
struct Modulus {
  double value = 0x1p100;
  double inverse = 0x1p-100;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double remainder(double of) const {
    return of - value * std::rint(of * inverse);
  }
};

template <int Count, class Function>
struct CompareAndKeep {
  Function values_at;
  FieldView<float> kept;
  Modulus before;
  Modulus now;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, 3> operator()(Cell cell) const {
    const auto values = values_at(cell);
    Kokkos::Array<double, 3> squares{0, 0, values[Count] * values[Count]};
    unrolled<Count>([&]<int I>() {
      const double difference = before.remainder(values[I] - kept(cell, I));
      kept(cell, I) = static_cast<float>(now.remainder(values[I]));
      squares[0] += difference * difference;
      squares[1] += values[I] * values[I];
    });
    return squares;
  }
};

/// Compares a field with its earlier self at half the memory of a copy. A float of the value itself
/// would hide changes below 1e-7. So it keeps the value's remainder by a modulus far above the last
/// change: the leading digits are the same next time, and the float holds those that differ.
class ChangeMeter {
 public:
  ChangeMeter(const std::string& name, const Grid& grid, int components)
      : kept_(name, grid, spec(components)) {}

  static double bytes_per_rank(const Grid& grid, int components) {
    return Field<float>::bytes_per_rank(grid, spec(components));
  }

  /// `values_at(Cell)` gives `Count` components, and a companion that is only summed. Collective.
  template <int Count, class Function>
  Change measure(const Function& values_at) {
    Change change = compare_and_keep<Count>(values_at);
    // A change that has outgrown the modulus may have wrapped around, so its size is unknown.
    const double at_least = std::abs(change.value - std::exchange(last_value_, change.value));
    if (std::max(change.difference, at_least) > before_.value * growth / headroom)
      change.difference = std::max({change.difference, at_least, change.value});
    // At most a hundredfold finer each time, so that one quiet spell hides no later change.
    const double wanted = std::max({headroom * change.difference, finest * change.value,
                                    std::min(headroom * change.value, now_.value / 100)});
    before_ = now_;
    if (std::isnormal(wanted)) {
      const int exponent = std::clamp(std::ilogb(wanted), -100, 100);
      now_ = {std::ldexp(1.0, exponent), std::ldexp(1.0, -exponent)};
    }
    if (now_.value > growth * before_.value) {  // what was just kept is too fine for next time
      compare_and_keep<Count>(values_at);
      before_ = now_;
    }
    return change;
  }

  // For a checkpoint. They return the field that belongs in it too.

  const AnyField& store(CheckpointValues& values) const {
    values.set(key(kept_.name(), "modulus_before"), before_.value);
    values.set(key(kept_.name(), "modulus_now"), now_.value);
    values.set(key(kept_.name(), "size"), last_value_);
    return kept_;
  }
  const AnyField& restore(const CheckpointValues& values) {
    const double before = values.number(key(kept_.name(), "modulus_before"));
    const double now = values.number(key(kept_.name(), "modulus_now"));
    before_ = {before, 1 / before};
    now_ = {now, 1 / now};
    last_value_ = values.number(key(kept_.name(), "size"));
    return kept_;
  }
  static bool is_among(const CheckpointValues& values, const std::string& name) {
    return values.contains(key(name, "size"));
  }

 private:
  static std::string key(const std::string& name, const char* part) {
    return "flow." + name + '.' + part;
  }

  static constexpr double headroom = 0x1p16;
  static constexpr double growth = 0x1p6;
  static constexpr double finest = 0x1p-29;  // a float of the remainder then ends with the double

  template <int Count, class Function>
  Change compare_and_keep(const Function& values_at) {
    const Grid& grid = kept_.grid();
    const auto sums =
        reduce_cells(op::sum, grid.comm(), grid.owned(),
                     CompareAndKeep<Count, Function>{values_at, kept_.view(), before_, now_});
    const auto mean = [&](int i) {
      return std::sqrt(sums[i] / static_cast<double>(grid.domain().size()));
    };
    return {mean(0), mean(1), mean(2)};
  }

  static FieldSpec spec(int components) { return {.components = components, .ghost_depth = 0}; }

  Field<float> kept_;
  Modulus before_;
  Modulus now_;
  double last_value_ = 0;
};

}  // namespace cartwright::detail
