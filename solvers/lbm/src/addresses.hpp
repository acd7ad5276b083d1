#pragma once

// Streaming in place, by the AA pattern of Bailey et al. (2009). After an even number of streamings
// the population i of the cell x lies at (x, i); after an odd number at (x - c_i, opposite(i)). A
// collision puts each population where it found the opposite one, which streams it. So no two cells
// ever touch the same place.

#include <cartwright/grid/box.hpp>

#include <cstddef>
#include <cstdint>

namespace cartwright::detail {

enum class Parity : bool { even, odd };

/// Setting up the initial state takes one streaming.
constexpr Parity parity_after(std::int64_t steps) {
  return steps % 2 == 0 ? Parity::odd : Parity::even;
}

KOKKOS_INLINE_FUNCTION constexpr int opposite(int direction) {
  return direction == 0 ? 0 : direction % 2 == 1 ? direction + 1 : direction - 1;
}

KOKKOS_INLINE_FUNCTION constexpr Cell moved(Cell cell, Cell by, int times = 1) {
  return {cell.x + times * by.x, cell.y + times * by.y, cell.z + times * by.z};
}

/// The two places on the link from a cell in some direction. Between steps one holds the population
/// that has just left the cell along the link, and the other the one that arrives in its stead.
struct Link {
  std::ptrdiff_t inner;
  std::ptrdiff_t outer;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t leaving(Parity now) const {
    return now == Parity::odd ? inner : outer;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t arriving(Parity now) const {
    return now == Parity::odd ? outer : inner;
  }
};

/// Where only the fluid is stored, each of its cells has a slot: first those of the shell, then
/// those of the core, x fastest. Slots come in blocks, within which each direction is a run of
/// `lanes` places. A table gives each link's outer place. For plain bounce-back that is the inner
/// one, so such a wall costs nothing. Links to other ranks, faces and curved walls have spare
/// places.
struct Slots {
  static constexpr int lanes = 64;
  static constexpr int cells_per_group = 128;
  static constexpr std::uint8_t solid = 255;
  static constexpr std::int64_t padding = -1;

  Box owned;
  Box core;
  const std::uint8_t* numbers;  // by owned cell: among the fluid of its group and part, or `solid`
  const std::uint32_t* firsts;  // by group: its first slot in the shell, and that in the core
  const std::int64_t* cells;    // by slot: the index in `owned`, or `padding`
  const std::uint32_t* outers;  // by inner place

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool has(Cell cell) const {
    return numbers[index_in(owned, cell)] != solid;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t of(Cell cell) const {
    const std::int64_t index = index_in(owned, cell);
    return firsts[index / cells_per_group * 2 + (core.contains(cell) ? 1 : 0)] + numbers[index];
  }

  /// Loops run over boxes with the lanes along x and the blocks along the grid's last axis.
  KOKKOS_INLINE_FUNCTION static std::ptrdiff_t at(Cell packed) {
    return std::ptrdiff_t{packed.y + packed.z} * lanes + packed.x;
  }

  /// That of the direction 0.
  KOKKOS_INLINE_FUNCTION static std::ptrdiff_t first_place(std::ptrdiff_t slot, int directions) {
    return (slot - slot % lanes) * directions + slot % lanes;
  }
};

/// A velocity set at run time, and where a rank keeps its populations. Kernels capture it.
struct Addresses {
  static constexpr int most_directions = 27;

  int directions;
  Cell velocities[most_directions];
  double weights[most_directions];
  std::ptrdiff_t y_stride;
  std::ptrdiff_t z_stride;
  std::ptrdiff_t direction_stride;
  Cell first;
  /// The length of the rows if they are whole and periodic, else 0. Such rows are joined end to end
  /// by the kernels, while they are in the cache, and not by the exchange.
  int ring;
  Slots slots;  // without them, all cells are stored

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool has_slots() const { return slots.numbers != nullptr; }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool stores(Cell cell) const {
    return !has_slots() || slots.has(cell);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell on_ring(Cell cell) const {
    cell.x += cell.x < 0 ? ring : cell.x >= ring ? -ring : 0;
    return cell;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t index(Cell cell, int direction) const {
    if (has_slots())
      return Slots::first_place(slots.of(cell), directions) + direction * direction_stride;
    return direction * direction_stride + (cell.z - first.z) * z_stride +
           (cell.y - first.y) * y_stride + (cell.x - first.x);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Link link(Cell cell, int direction) const {
    const std::ptrdiff_t inner = index(cell, opposite(direction));
    if (has_slots()) return {inner, slots.outers[inner]};
    return {inner, index(on_ring(moved(cell, velocities[direction])), direction)};
  }

  /// Where the population that `cell` is about to collide lies.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t place(Cell cell, int direction,
                                                            Parity now) const {
    return link(cell, opposite(direction)).arriving(now);
  }

  [[nodiscard]] int direction_of(Cell velocity) const;

  /// The owned cell from which `link` leads in that direction.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell start_of(Link link, int direction) const {
    const std::ptrdiff_t place = link.inner - opposite(direction) * direction_stride;
    if (has_slots()) {
      const std::ptrdiff_t lane = place % Slots::lanes;
      return slots.owned.cell(slots.cells[(place - lane) / directions + lane]);
    }
    const std::ptrdiff_t z = z_stride > y_stride ? place / z_stride : 0;
    const std::ptrdiff_t in_plane = place - z * z_stride;
    return moved(first, {static_cast<int>(in_plane % y_stride),
                         static_cast<int>(in_plane / y_stride), static_cast<int>(z)});
  }
};

}  // namespace cartwright::detail
