#include "slot_map.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {
namespace {

std::int64_t in_whole_blocks(std::int64_t slots) {
  return (slots + Slots::lanes - 1) / Slots::lanes * Slots::lanes;
}

}  // namespace

SlotMap::SlotMap(const Populations& flow, const ObstacleMap& obstacles)
    : grid_(flow.grid()),
      domain_(grid_.domain()),
      at_(flow.addresses()),
      received_(grid_.halo().rank_offsets().size()) {
  at_.slots.owned = grid_.owned();
  at_.slots.core = flow.core();
  number_cells(obstacles);
  outers_.assign(places_, unset);
  at_.slots = {grid_.owned(),  flow.core(),   numbers_.data(),
               firsts_.data(), cells_.data(), outers_.data()};
}

void SlotMap::number_cells(const ObstacleMap& obstacles) {
  const Box owned = at_.slots.owned;
  const auto for_each_fluid_cell = [&](const auto& visit) {
    for (std::int64_t row = 0; row < owned.size(); row += owned.extent(0)) {
      std::int64_t index = row;
      for (Cell cell = owned.cell(row); cell.x < owned.end.x; ++cell.x, ++index) {
        if (!obstacles.is_solid(cell)) visit(index, at_.slots.core.contains(cell) ? 1 : 0);
      }
    }
  };
  numbers_.assign(owned.size(), Slots::solid);
  firsts_.resize(2 * (owned.size() / Slots::cells_per_group + 1));
  const auto group_of = [&](std::int64_t index, int part) -> std::uint32_t& {
    return firsts_[index / Slots::cells_per_group * 2 + part];
  };
  for_each_fluid_cell([&](std::int64_t index, int part) {
    numbers_[index] = static_cast<std::uint8_t>(group_of(index, part)++);
  });
  std::int64_t slots = 0;
  for (const std::size_t part : {0, 1}) {
    shell_blocks_ = static_cast<int>(slots / Slots::lanes);
    for (std::size_t group = part; group < firsts_.size(); group += 2)
      slots += std::exchange(firsts_[group], static_cast<std::uint32_t>(slots));
    slots = in_whole_blocks(slots);
  }
  check_room(slots * at_.directions);
  places_ = static_cast<std::uint32_t>(slots * at_.directions);
  cells_.assign(slots, Slots::padding);
  for_each_fluid_cell([&](std::int64_t index, int part) {
    cells_[group_of(index, part) + numbers_[index]] = index;
  });
}

void SlotMap::check_room(std::int64_t places) const {
  if (places < most_places) return;
  throw InputError(
      fmt::format("a rank that stores only its fluid has room for about {:.2g} cells of it; use "
                  "more ranks, or set LatticeModel::stored to Stored::all",
                  1.0 * most_places / at_.directions),
      "LatticeModel::stored");
}

std::uint32_t SlotMap::spare_place() {
  check_room(std::int64_t{places_} + 1);
  return places_++;
}

Cell SlotMap::nearest_image(Cell cell) const {
  for (int axis = 0; axis < 3; ++axis) {
    const int period = domain_.end[axis];
    if (cell[axis] >= 0 && cell[axis] < period) continue;
    if (grid_.is_periodic(axis) && at_.slots.owned.extent(axis) == period)
      cell[axis] += cell[axis] < 0 ? period : -period;
  }
  return cell;
}

void SlotMap::fold(Cell cell, int direction) {
  const std::ptrdiff_t inner = at_.index(cell, opposite(direction));
  outers_[inner] = static_cast<std::uint32_t>(inner);
}

Link SlotMap::closed(Cell cell, int direction) {
  const std::ptrdiff_t inner = at_.index(cell, opposite(direction));
  return {inner, outers_[inner] = spare_place()};
}

Link SlotMap::link(Cell cell, int direction) {
  const Link named = at_.link(cell, direction);
  if (named.outer != unset) return named;
  const Cell other = nearest_image(moved(cell, at_.velocities[direction]));
  if (at_.slots.owned.contains(other)) {
    return {named.inner,
            outers_[named.inner] = static_cast<std::uint32_t>(at_.index(other, direction))};
  }
  const Link outward = closed(cell, direction);
  ask_for(other, opposite(direction), outward);
  return outward;
}

void SlotMap::ask_for(Cell from, int direction, Link link) {
  Offset way(grid_.dimension());  // that it travels between the blocks
  Cell sender = from;
  for (int axis = 0; axis < grid_.dimension(); ++axis) {
    const int period = domain_.end[axis];
    if (!grid_.is_periodic(axis)) sender[axis] = std::clamp(from[axis], 0, period - 1);
    if (sender[axis] < at_.slots.owned.begin[axis]) way[axis] = 1;
    if (sender[axis] >= at_.slots.owned.end[axis]) way[axis] = -1;
    if (grid_.is_periodic(axis)) sender[axis] = from[axis] = (from[axis] + period) % period;
  }
  if (way == Offset(grid_.dimension())) return;  // one of this rank's ghosts emits it
  const std::vector<Offset>& edges = grid_.halo().rank_offsets();
  const auto edge = static_cast<int>(std::ranges::find(edges, way) - edges.begin());
  sources_.push_back(grid_.owner_of(sender));
  wanted_.push_back({from, direction, edge});
  received_.at(edge).push_back(link);
}

Link SlotMap::emitted(Cell ghost, int direction) {
  const Cell target = nearest_image(moved(ghost, at_.velocities[direction]));
  if (at_.slots.owned.contains(target) && at_.slots.has(target)) {
    const Link back = link(target, opposite(direction));
    if (back.outer != back.inner) return {back.outer, back.inner};
  }
  const std::uint32_t place = emitted_[{ghost.x, ghost.y, ghost.z, direction}] = spare_place();
  return {place, place};
}

SlotMap::Crossings SlotMap::finish() {
  grid_.comm().fail_together([&] {
    for (std::ptrdiff_t slot = 0; slot < std::ssize(cells_); ++slot) {
      const std::ptrdiff_t first = Slots::first_place(slot, at_.directions);
      const Cell cell = at_.slots.owned.cell(std::max<std::int64_t>(cells_[slot], 0));
      for (int i = 0; i < at_.directions; ++i) {
        const std::ptrdiff_t inner = first + i * at_.direction_stride;
        if (i == 0 || cells_[slot] == Slots::padding)
          outers_[inner] = static_cast<std::uint32_t>(inner);
        if (outers_[inner] == unset) link(cell, opposite(i));
      }
    }
  });
  grid_.comm().alltoall_crs(sources_, wanted_, wanted_);
  Crossings crossings{std::vector<std::vector<Link>>(received_.size()), std::move(received_)};
  for (const auto& [from, direction, edge] : wanted_) {
    if (domain_.contains(from)) {
      crossings.sent[edge].push_back(at_.link(from, direction));
    } else {
      const std::uint32_t place = emitted_.at({from.x, from.y, from.z, direction});
      crossings.sent[edge].push_back({place, place});
    }
  }
  return crossings;
}

}  // namespace cartwright::detail
