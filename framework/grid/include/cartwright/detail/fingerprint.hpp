#pragma once

#include <cartwright/grid/pure.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <functional>
#include <string_view>
#include <type_traits>
#include <typeinfo>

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

template <class Function>
inline constexpr bool holds_nothing = std::is_empty_v<Function>;
template <class Function>
inline constexpr bool holds_nothing<Pure<Function>> = holds_nothing<Function>;

inline constexpr std::size_t no_fingerprint = 0;

/// Tells whether two ranks have the same function, and so can do each other's updates. Only a pure
/// and self-contained one has a fingerprint.
template <class Function>
std::size_t fingerprint_of([[maybe_unused]] const Function& function) {
  if constexpr (is_pure<Function> && is_self_contained<Function>) {
    Function copy = function;
#if __has_builtin(__builtin_clear_padding)  // without it, ranks may merely seem to differ
    __builtin_clear_padding(&copy);
#endif
    const std::string_view bytes(reinterpret_cast<const char*>(&copy),
                                 holds_nothing<Function> ? 0 : sizeof copy);
    return (std::hash<std::string_view>{}(bytes) ^ typeid(Function).hash_code()) | 1U;
  } else {
    return no_fingerprint;
  }
}

}  // namespace cartwright::detail
