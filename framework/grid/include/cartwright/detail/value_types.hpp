#pragma once

// What a field can hold, and what a kernel can give it.

#include <cartwright/detail/scalar.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace cartwright::detail {

template <class T>
inline constexpr bool is_complex =
    std::is_same_v<T, Kokkos::complex<float>> || std::is_same_v<T, Kokkos::complex<double>>;

template <class T>
concept FieldValue = Arithmetic<T> || is_complex<T>;

/// A value that can lie between two others.
template <class T>
concept Continuous = std::is_floating_point_v<T> || is_complex<T>;

template <class T>
struct RealPart : std::type_identity<T> {};
template <class Real>
struct RealPart<Kokkos::complex<Real>> : std::type_identity<Real> {};
template <class T>
using RealOf = typename RealPart<T>::type;

template <FieldValue T>
inline constexpr ScalarType field_type{scalar_type<RealOf<T>>.kind, sizeof(T),
                                       std::is_same_v<T, bool>, is_complex<T>};

template <class Result>
inline constexpr int components_of = 1;
template <class T, std::size_t N>
inline constexpr int components_of<Kokkos::Array<T, N>> = N;

template <class Result, class T>
inline constexpr bool is_result_for = std::is_convertible_v<Result, T>;
template <class Value, std::size_t N, class T>
inline constexpr bool is_result_for<Kokkos::Array<Value, N>, T> = std::is_convertible_v<Value, T>;

/// Callers compile nothing more unless it holds, so that its message is the only one.
template <class Result, class T>
constexpr bool check_result() {
  static_assert(is_result_for<std::decay_t<Result>, T>,
                "a kernel must return a value of its field's type, or a Kokkos::Array (not a "
                "std::array) with one for each component");
  return is_result_for<std::decay_t<Result>, T>;
}

/// Calls `use(Real{})` with the type of the numbers in values of a floating `type`.
template <class Use>
void with_real_type(ScalarType type, const Use& use) {
  const int bytes = type.part().bytes;
  bytes == sizeof(float) ? use(0.F) : bytes == sizeof(double) ? use(0.) : use(0.L);
}

}  // namespace cartwright::detail
