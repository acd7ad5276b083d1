#pragma once

#include <cartwright/detail/kernel.hpp>

namespace cartwright::detail {

/// What the ranks must know of each other to take the same steps.
struct Accord {
  bool can_stand_in;   // all have the same pure kernel and conditions
  bool is_viewed;      // some rank has a view of the field out
  bool may_read_view;  // and its kernel or a condition is not known to leave it alone
};

/// Throws unless all ranks have the same `steps` and Blocking. Collective.
Accord agree_on_steps(const FieldState& field, std::int64_t steps, const Stepper& stepper);

}  // namespace cartwright::detail
