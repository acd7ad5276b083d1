#pragma once

#include <cartwright/grid/box.hpp>

// Random123 marks its functions for a device alone unless told otherwise.
#ifndef R123_CUDA_DEVICE
/// Lets Random123 run in kernels.
#define R123_CUDA_DEVICE KOKKOS_FUNCTION
#endif
#include <Random123/philox.h>

#include <cmath>
#include <cstdint>
#include <numbers>

namespace cartwright {

/// Random numbers for kernels. Each is a function of the seed, a cell and a count, such as the
/// step, so it does not depend on the ranks or the order of the calls. For several numbers in one
/// cell and step, give different counts or seeds. The generator is Philox4x32-10 (Salmon and
/// others, 2011).
class CellRandom {
 public:
  /// Different seeds give independent numbers.
  KOKKOS_INLINE_FUNCTION explicit CellRandom(std::uint32_t seed) : seed_(seed) {}

  /// 64 random bits.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::uint64_t bits(Cell cell, std::int64_t count = 0) const {
    return word(block(cell, count), 0);
  }

  /// Evenly between 0 and 1, and never either.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double uniform(Cell cell, std::int64_t count = 0) const {
    return unit(bits(cell, count));
  }

  /// Gaussian, with the mean 0 and the variance 1. It is independent of `uniform`.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION double normal(Cell cell, std::int64_t count = 0) const {
    const philox4x32_ctr_t both = block(cell, ~count);
    return std::sqrt(-2 * std::log(unit(word(both, 0)))) *
           std::cos(2 * std::numbers::pi * unit(word(both, 2)));
  }

 private:
  [[nodiscard]] KOKKOS_INLINE_FUNCTION philox4x32_ctr_t block(Cell cell, std::int64_t count) const {
    const auto low = [](std::int64_t number) { return static_cast<std::uint32_t>(number); };
    return philox4x32_R(10, {{low(cell.x), low(cell.y), low(cell.z), low(count)}},
                        {{seed_, low(count >> 32)}});
  }
  KOKKOS_INLINE_FUNCTION static std::uint64_t word(const philox4x32_ctr_t& block, int first) {
    return std::uint64_t{block.v[first]} << 32U | block.v[first + 1];
  }
  KOKKOS_INLINE_FUNCTION static double unit(std::uint64_t bits) {
    return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
  }

  std::uint32_t seed_;
};

}  // namespace cartwright
