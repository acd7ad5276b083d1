#pragma once

#include <Kokkos_Macros.hpp>

#include <utility>

namespace cartwright {
namespace detail {

template <class Function>
struct Pure {
  Function function;

  template <class... Arguments>
  KOKKOS_INLINE_FUNCTION auto operator()(const Arguments&... arguments) const
      -> decltype(std::declval<const Function&>()(arguments...)) {
    return function(arguments...);
  }
};

template <class Function>
inline constexpr bool is_pure = false;
template <class Function>
inline constexpr bool is_pure<Pure<Function>> = true;

}  // namespace detail

/// Vouches that a kernel or a wall's condition uses nothing but its arguments and what it has
/// captured: no global variable, not even through a call. Another rank may then run it in this
/// one's stead, which lets `iterate` choose a deep halo: see Blocking.
template <class Function>
detail::Pure<Function> pure(const Function& function) {
  return {function};
}

}  // namespace cartwright
