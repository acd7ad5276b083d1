#pragma once

#include "sequence.hpp"

namespace cartwright::detail {

/// What the ranks must know of each other to take the same steps.
struct Accord {
  bool can_stand_in;   // all have the same pure kernels and conditions
  bool is_viewed;      // some rank has a view out of a field that trades its memory
  bool may_read_view;  // or of any that is written, and a function is not known to leave it alone
};

/// Throws unless all ranks have the same steps and Blocking. Collective.
Accord agree_on_steps(const Sequence& sequence, std::int64_t steps);

}  // namespace cartwright::detail
