#pragma once

#include <cartwright/grid/input.hpp>

#include "blocking_model.hpp"

#include <vector>

namespace cartwright::detail {

/// A halo that serves several steps, which a field keeps from one `iterate` to the next.
struct DeepHalo {
  Cell width;
  HaloPlan plan;
  std::vector<AnyField> coefficients = {};  // copies, so that views of the originals stay valid
};

/// The layers of ghosts that `depth` steps need.
Cell deep_halo_width(const Grid& grid, const Workload& work, int depth);

/// Widens the first input's ghosts for `depth` steps, and copies the others, whose own ghosts are
/// up to date, into fields with such a halo. Collective.
const DeepHalo& prepare_deep_halo(const std::vector<AnyInput>& inputs, const Workload& work,
                                  int depth);

}  // namespace cartwright::detail
