#pragma once

// How a kernel's reads are checked, in every build. A loop only counts the cells that read what
// they may not, with no branch. Where the offsets are constants, that count is the same for all
// cells, and the compiler moves it out of the loop. If it is not zero, the cells are visited again
// to name the read.

#include <cartwright/detail/backend.hpp>
#include <cartwright/detail/layout.hpp>
#include <cartwright/grid/box.hpp>

#include <cstddef>
#include <cstdint>

namespace cartwright::detail {

/// A read that a kernel was not allowed.
struct StrayRead {
  static constexpr int none = -1;
  static constexpr int unknown = -2;  // the kernel did not repeat it

  int input = none;
  Cell offset;
  int component = 0;
};

KOKKOS_FORCEINLINE_FUNCTION unsigned least(unsigned a, unsigned b) { return a < b ? a : b; }

/// The reads that a halo plan forbids, as bits whose places are known at compile time. The last
/// place along each axis stands for all beyond.
struct ReadScreen {
  static constexpr int radius = 15;
  static constexpr unsigned places = 32;

  std::uint32_t offsets[places * places];  // by z and y, with a bit for each x
  std::uint32_t components[27];            // by the offset's signs, with a bit for each component

  KOKKOS_FORCEINLINE_FUNCTION static unsigned place(unsigned index) {
    return least(index, places - 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION static unsigned place_of(int step) {
    return place(static_cast<unsigned>(step) + radius);
  }
  KOKKOS_FORCEINLINE_FUNCTION static unsigned row_of(int dy, int dz) {
    return place_of(dz) * places + place_of(dy);
  }
  KOKKOS_FORCEINLINE_FUNCTION static int direction_of(int dx, int dy, int dz) {
    return 13 + sign(dx) + 3 * sign(dy) + 9 * sign(dz);
  }
  KOKKOS_FORCEINLINE_FUNCTION static int sign(int step) {
    return static_cast<int>(step > 0) - static_cast<int>(step < 0);
  }

  // These are not zero if the read is forbidden.

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t forbids(int dx, int dy, int dz) const {
    return offsets[row_of(dy, dz)] & 1U << place_of(dx);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t forbids(int dx, int dy, int dz,
                                                                  int component) const {
    return components[direction_of(dx, dy, dz)] & 1U << place(component);
  }
};

/// The reads that a halo plan allows.
struct ReadRules {
  Box offsets;
  int listed_components;     // 0 if the plan sends all
  const std::uint8_t* mask;  // over `offsets`, x fastest, once for each listed component
  ReadScreen screen;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::int64_t index_of(Cell offset, int component) const {
    std::int64_t index = listed_components > 0 ? component : 0;
    for (int axis = 2; axis >= 0; --axis)
      index = index * offsets.extent(axis) + offset[axis] - offsets.begin[axis];
    return index;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool allow(Cell offset, int component) const {
    if ((offset.x | offset.y | offset.z) == 0) return true;
    return offsets.contains(offset) && (listed_components == 0 || component < listed_components) &&
           mask[index_of(offset, component)] != 0;
  }
};

/// A field's memory has margins for steps of this length from any cell, so that a loop can take
/// them unchecked. Nothing but a stray read touches them, so they cost a CPU addresses and no
/// memory.
inline constexpr int margin_in_rows = ReadScreen::radius;
inline constexpr int margin_across_rows = on_gpu ? 0 : 4;

/// How one cell's reads of one input are screened.
struct Screening {
  const ReadScreen* screen;
  std::uint32_t* strayed;  // gets bits set by a stray read; if null, each read is checked instead
  bool by_component;       // whether the plan may list components
};

/// An input of a kernel, without its value type.
struct Source {
  const void* data;
  Layout layout;
  std::int64_t step;
  double time;
  double dt;
  std::ptrdiff_t lead;  // from a cell to the farthest one ahead in memory that it reads
  Cell reach;           // of the stencil, either way
  const ReadRules* rules;
  StrayRead* stray;
  unsigned last_component;
  std::int16_t input;
  bool is_screened;  // else the rules' screen is too coarse for them

  /// How far a value of a screened input lies from the cell that is `planes` below its reader. A
  /// stray read gets some place in the field's memory.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::ptrdiff_t distance(int dx, int dy, int dz,
                                                                    int component,
                                                                    int planes) const {
    return layout.distance(within(dx, margin_in_rows, 0), within(dy, margin_across_rows, reach.y),
                           within(dz, margin_across_rows, reach.z) + planes,
                           static_cast<int>(least(component, last_component)));
  }

  KOKKOS_FORCEINLINE_FUNCTION static int within(int step, unsigned margin, unsigned limit) {
    const bool is_safe = (step + margin <= 2 * margin) | (step + limit <= 2 * limit);
    return step * static_cast<int>(is_safe);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool lacks(int component) const {
    return static_cast<unsigned>(component) > last_component;
  }

  /// Whether a read is allowed. It keeps the first of any thread that is not.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool check(Cell offset, int component) const {
    if (!lacks(component) && rules->allow(offset, component)) return true;
    if (Kokkos::atomic_compare_exchange(&stray->input, int{StrayRead::none}, int{input}) ==
        StrayRead::none) {
      stray->offset = offset;
      stray->component = component;
    }
    return false;
  }
};

}  // namespace cartwright::detail
