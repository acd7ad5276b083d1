#pragma once

// Steps without a second buffer. Each stores its results a few rows and planes back, over values
// that were just read for the last time and are still in the nearest cache. When the room for that
// runs out, the passes go the other way.

#include "grid_state.hpp"

namespace cartwright::detail {

struct ShiftingBuffer {
  Cell shift;
  Cell way;  // of this rank's passes towards the last frame; its neighbors' is the opposite
  std::vector<Storage> frames;

  /// Which of the frames `values` is; else their number.
  [[nodiscard]] int place_of(const Storage& values) const;
};

/// How far a step that reads by `plan` must shift, so that a row's results spoil no other reads of
/// that row than those at the same x.
Cell shift_for(const HaloState& plan);

/// Moves the field to memory with room for so many shifts, unless it is there. Collective.
const ShiftingBuffer& make_room(FieldState& field, Cell shift, int room);

}  // namespace cartwright::detail
