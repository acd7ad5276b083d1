#include "shifting_buffer.hpp"

#include <algorithm>

namespace cartwright::detail {

int ShiftingBuffer::place_of(const Storage& values) const {
  return static_cast<int>(std::ranges::find(frames, values.data(), &Storage::data) -
                          frames.begin());
}

Cell shift_for(const HaloState& plan) {
  const int rows = plan.reach.either_way(1);
  return {0, plan.has_diagonals || rows == 0 ? rows + 1 : rows, plan.reach.either_way(2)};
}

const ShiftingBuffer& make_room(FieldState& field, Cell shift, int room) {
  field.spare->state().values = {};
  field.spare->state().ghosts = field.ghosts;
  if (const ShiftingBuffer* known = field.shifting.get();
      known != nullptr && known->shift == shift && std::ssize(known->frames) > room &&
      known->place_of(field.values) < std::ssize(known->frames))
    return *known;

  const Storage whole = allocate_with_room(field, {0, room * shift.y, room * shift.z});
  const Coords place = field.grid.comm().coords();
  ShiftingBuffer buffer{shift, {1, place[1] % 2 == 0 ? 1 : -1, place[2] % 2 == 0 ? 1 : -1}, {}};
  for (int i = 0; i <= room; ++i) {
    const auto offset = [&](int axis) {
      return shift[axis] * (buffer.way[axis] > 0 ? room - i : i);
    };
    buffer.frames.push_back(whole.frame(field.values.block().box, {0, offset(1), offset(2)}));
  }
  whole.take_over(field.values, buffer.frames.front());
  field.values = buffer.frames.front();
  field.shifting = std::make_shared<ShiftingBuffer>(std::move(buffer));
  return *field.shifting;
}

}  // namespace cartwright::detail
