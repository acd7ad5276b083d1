#pragma once

// The stack machine for a strip of cells along x at a time, on a CPU. What is the same along the
// strip is worked out once.

#include <cartwright/solvers/detail/operations.hpp>

#include <functional>
#include <span>

namespace cartwright::detail {

inline constexpr int longest_strip = 512;

struct StripScratch {
  alignas(64) double values[max_stack_depth + 1][longest_strip];
};

/// A value for each cell of a strip, or one for all.
struct StripOperand {
  const double* values;  // or null
  double uniform = 0;
};

/// The program's values for `count` cells, which last until `scratch` is used again. `load` gives
/// those of a variable.
const double* run_on_strip(std::span<const Instruction> program, int count,
                           const std::function<StripOperand(const Instruction&)>& load,
                           StripScratch& scratch);

/// The cell x has `factor * values[x - begin]` from `begin` up to `end`, and else 0.
struct Strip {
  int begin = 0;
  int end = 0;
  double factor = 1;
  const double* values = nullptr;  // or null if all are 1
};

/// The range of indices beyond which all values are 0.
std::pair<int, int> support_of(std::span<const double> values);

}  // namespace cartwright::detail
