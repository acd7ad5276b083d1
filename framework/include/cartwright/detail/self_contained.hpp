#pragma once

#include <array>
#include <bit>
#include <type_traits>

namespace cartwright::detail {

/// Whether a function object holds values alone, and so cannot look a cell up in memory that covers
/// only this rank's block. A constant bit_cast is one that involves no pointer or reference.
#ifdef __CUDACC__  // which hides what a lambda captures
template <class Function>
inline constexpr bool is_self_contained = false;
#else
template <class Function>
inline constexpr bool is_self_contained = std::is_trivially_copyable_v<Function> && requires {
  typename std::bool_constant<(
      static_cast<void>(std::bit_cast<Function>(std::array<char, sizeof(Function)>{})), true)>;
};
#endif

}  // namespace cartwright::detail
