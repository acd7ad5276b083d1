#pragma once

#include <type_traits>

namespace cartwright::detail {

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

/// An arithmetic type at run time, so that the code behind it is compiled once.
struct ScalarType {
  enum class Kind { floating, signed_integer, unsigned_integer };
  Kind kind;
  int bytes;
  bool is_bool;             // an unsigned byte that must be 0 or 1
  bool is_complex = false;  // two floating numbers, which take `bytes` together

  /// The numbers in a value.
  [[nodiscard]] constexpr int parts() const { return is_complex ? 2 : 1; }
  [[nodiscard]] constexpr ScalarType part() const { return {kind, bytes / parts(), is_bool}; }
};

template <Arithmetic T>
inline constexpr ScalarType scalar_type{std::is_floating_point_v<T> ? ScalarType::Kind::floating
                                        : std::is_signed_v<T> ? ScalarType::Kind::signed_integer
                                                              : ScalarType::Kind::unsigned_integer,
                                        sizeof(T), std::is_same_v<T, bool>};

}  // namespace cartwright::detail
