#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace cartwright {

/// A DdQq velocity set whose tables are compile-time constants. It converts to a Stencil.
/// Direction 0 is at rest; the others follow by length, each right beside its opposite.
template <std::size_t D, std::size_t Q>
struct Lattice {
  static constexpr int dimension = D;
  static constexpr int size = Q;

  std::string_view name;
  std::array<std::array<int, D>, Q> offsets;
  std::array<double, Q> weights;
  std::array<int, Q> opposites;
};

namespace detail {

/// `shell_weights[s]` is the weight of the directions with s non-zero entries; 0 leaves them out.
template <std::size_t D, std::size_t Q>
consteval Lattice<D, Q> make_lattice(std::string_view name,
                                     std::array<double, D + 1> shell_weights) {
  Lattice<D, Q> lattice{name, {}, {shell_weights[0]}, {}};
  int codes = 1;
  for (std::size_t axis = 0; axis < D; ++axis) codes *= 3;
  int next = 1;
  for (std::size_t shell = 1; shell <= D; ++shell) {
    if (shell_weights[shell] == 0) continue;
    // In balanced ternary, the positive numbers name one direction of each opposite pair.
    for (int code = 1; code <= codes / 2; ++code) {
      std::array<int, D> offset{};
      std::size_t moving_axes = 0;
      int rest = code;
      for (int& entry : offset) {
        entry = (rest + 1) % 3 - 1;
        rest = (rest - entry) / 3;
        if (entry != 0) ++moving_axes;
      }
      if (moving_axes != shell) continue;
      for (const int opposite : {next + 1, next}) {
        lattice.offsets[next] = offset;
        lattice.weights[next] = shell_weights[shell];
        lattice.opposites[next++] = opposite;
        for (int& entry : offset) entry = -entry;
      }
    }
  }
  return lattice;
}

}  // namespace detail

/// A cell and its 2 neighbors in 1-D.
inline constexpr auto D1Q3 = detail::make_lattice<1, 3>("D1Q3", {2. / 3, 1. / 6});

/// A cell and the 4 across its sides.
inline constexpr auto D2Q5 = detail::make_lattice<2, 5>("D2Q5", {1. / 3, 1. / 6, 0});

/// A cell and the 8 around it.
inline constexpr auto D2Q9 = detail::make_lattice<2, 9>("D2Q9", {4. / 9, 1. / 9, 1. / 36});

/// A cell and the 6 across its faces.
inline constexpr auto D3Q7 = detail::make_lattice<3, 7>("D3Q7", {1. / 4, 1. / 8, 0, 0});

/// A cell and the 14 across its faces and corners.
inline constexpr auto D3Q15 = detail::make_lattice<3, 15>("D3Q15", {2. / 9, 1. / 9, 0, 1. / 72});

/// A cell and the 18 across its faces and edges.
inline constexpr auto D3Q19 = detail::make_lattice<3, 19>("D3Q19", {1. / 3, 1. / 18, 1. / 36, 0});

/// A cell and the 26 around it.
inline constexpr auto D3Q27 =
    detail::make_lattice<3, 27>("D3Q27", {8. / 27, 2. / 27, 1. / 54, 1. / 216});

}  // namespace cartwright
