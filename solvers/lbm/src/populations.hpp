#pragma once

// Streaming in place, by the AA pattern of Bailey et al. (2009). After an even number of streamings
// the population i of the cell x lies at (x, i); after an odd number at (x - c_i, opposite(i)). A
// collision puts each population where it found the opposite one, which streams it. So no two cells
// ever touch the same place.

#include <cartwright/grid/halo.hpp>
#include <cartwright/solvers/flow_problem.hpp>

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

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell on_ring(Cell cell) const {
    cell.x += cell.x < 0 ? ring : cell.x >= ring ? -ring : 0;
    return cell;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::ptrdiff_t index(Cell cell, int direction) const {
    return direction * direction_stride + (cell.z - first.z) * z_stride +
           (cell.y - first.y) * y_stride + (cell.x - first.x);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Link link(Cell cell, int direction) const {
    return {index(cell, opposite(direction)),
            index(on_ring(moved(cell, velocities[direction])), direction)};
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
    const std::ptrdiff_t z = z_stride > y_stride ? place / z_stride : 0;
    const std::ptrdiff_t in_plane = place - z * z_stride;
    return moved(first, {static_cast<int>(in_plane % y_stride),
                         static_cast<int>(in_plane / y_stride), static_cast<int>(z)});
  }
};

/// Calls `work` with a value of the floating-point type.
template <class Work>
decltype(auto) in_precision(Precision precision, const Work& work) {
  return precision == Precision::float32 ? work(float{}) : work(double{});
}

/// One set of populations, stored as their differences from those of the fluid at rest, which keeps
/// the digits of a float for the flow.
class Populations {
 public:
  /// With `ghosts_stream`, what ghosts beyond the faces emit reaches other ranks too. Collective.
  Populations(const std::string& name, const Grid& grid, const Stencil& lattice,
              Precision precision, bool ghosts_stream);

  static double bytes_per_rank(const Grid& grid, int directions, Precision precision);

  [[nodiscard]] const Grid& grid() const { return field_.grid(); }
  [[nodiscard]] const AnyField& field() const { return field_; }
  [[nodiscard]] const Addresses& addresses() const { return addresses_; }
  [[nodiscard]] Precision precision() const { return precision_; }

  [[nodiscard]] int bytes_per_cell() const {
    return addresses_.directions * (precision_ == Precision::float32 ? 4 : 8);
  }

  template <class Real>
  [[nodiscard]] Real* data() const {
    return static_cast<Real*>(data_);
  }

  /// The cells from which nothing streams through the exchange.
  [[nodiscard]] Box core() const;

  /// How far the rim of a blocked pass grows with each step.
  [[nodiscard]] Cell reach() const;

  /// Sends what the cells outside the core have streamed across the block's faces and edges.
  [[nodiscard]] Exchange start_exchange(Parity reached) const;

 private:
  Precision precision_;
  Addresses addresses_{};
  void* data_ = nullptr;
  AnyField field_;
  HaloPlan to_ghosts_;
  HaloPlan to_owners_;
};

}  // namespace cartwright::detail
