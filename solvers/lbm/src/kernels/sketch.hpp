#pragma once

// A sketch is a few sums over a field, each with signs that look random from cell to cell. It is
// linear in the field and has about the field's length (Johnson and Lindenstrauss), so the distance
// between two states can be told from their sketches, and no copy of a field is kept.

#include <cartwright/grid/reduce.hpp>

#include "lattices.hpp"

#include <array>
#include <cstdint>

namespace cartwright::detail {

/// One field in 200,000 has a sketch that is less than a third of its length.
inline constexpr int sketch_sums = 16;

struct Sketch {
  std::array<double, sketch_sums> sums;
  double squares;  // of all values
};

/// The first `Count` values of each cell go into the sums.
template <int Count, class Function>
struct SketchCell {
  Function values_at;
  Cell cells;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, sketch_sums + 1> operator()(Cell cell) const {
    const auto values = values_at(cell);
    // SplitMix64 (Steele, Lea and Flood 2014)
    auto signs = static_cast<std::uint64_t>((std::int64_t{cell.z} * cells.y + cell.y) * cells.x);
    signs = (signs + cell.x + 1) * 0x9E3779B97F4A7C15U;
    signs = (signs ^ signs >> 30U) * 0xBF58476D1CE4E5B9U;
    signs = (signs ^ signs >> 27U) * 0x94D049BB133111EBU;
    signs ^= signs >> 31U;
    Kokkos::Array<double, sketch_sums + 1> terms{};
    unrolled<sketch_sums>([&]<int K>() {
      unrolled<Count>([&]<int I>() {
        const bool is_negative = (signs >> unsigned{I * sketch_sums + K} & 1U) != 0;
        terms[K] += is_negative ? -values[I] : values[I];
      });
    });
    unrolled<decltype(values)::size()>(
        [&]<int I>() { terms[int{sketch_sums}] += values[I] * values[I]; });
    return terms;
  }
};

/// From the sums of a SketchCell.
inline Sketch sketch_from(const Kokkos::Array<double, sketch_sums + 1>& terms) {
  Sketch sketch{{}, terms[sketch_sums]};
  for (int k = 0; k < sketch_sums; ++k) sketch.sums[k] = terms[k];
  return sketch;
}

}  // namespace cartwright::detail
