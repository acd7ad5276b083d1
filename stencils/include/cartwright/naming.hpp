#pragma once

#include <cartwright/stencil.hpp>

#include <vector>

namespace cartwright {

/// A position in a process grid, one entry an axis.
using Coords = std::vector<int>;

/// Stands for the neighbor beyond an open edge. No MPI library has a constant of this value, so
/// that mixing the two up is an error on all of them.
inline constexpr int no_rank = -1000;

/// How ranks are numbered along the axes.
enum class Order {
  row_major,     ///< the last axis runs fastest, as in MPI
  column_major,  ///< the first axis runs fastest
};

/// The two ends of one offset, seen from a rank.
struct Shift {
  int source;       ///< at minus the offset
  int destination;  ///< at plus the offset

  /// Whether both ends are the same.
  bool operator==(const Shift&) const = default;
};

/// One source and one destination for each offset, in the order of a collective's buffers.
struct Neighborhood {
  std::vector<int> sources;
  std::vector<int> destinations;

  /// Whether both lists are the same.
  bool operator==(const Neighborhood&) const = default;
};

/// Names the ranks 0..size()-1 by Cartesian coordinates. A plain value, in any dimension.
class CartesianNaming {
 public:
  /// `dims` has the number of positions along each axis. Empty `periods` means that no axis is
  /// periodic.
  explicit CartesianNaming(std::vector<int> dims, std::vector<bool> periods = {},
                           Order order = Order::row_major);

  /// The number of axes.
  [[nodiscard]] int dimension() const { return static_cast<int>(dims_.size()); }

  /// The number of ranks: the product of `dims()`.
  [[nodiscard]] int size() const { return size_; }

  /// The number of positions along each axis.
  [[nodiscard]] const std::vector<int>& dims() const { return dims_; }

  /// For each axis, whether it is periodic.
  [[nodiscard]] const std::vector<bool>& periods() const { return periods_; }

  /// Which axis runs fastest.
  [[nodiscard]] Order order() const { return order_; }

  /// How far apart the ranks of two positions are that lie one step apart along `axis`.
  [[nodiscard]] int stride(int axis) const { return strides_.at(axis); }

  /// The rank at a position. Periodic axes wrap; beyond an open edge the result is `no_rank`.
  [[nodiscard]] int rank(const Coords& coords) const;

  /// The position of `rank`.
  [[nodiscard]] Coords coords(int rank) const;

  /// The rank at `offset` from `rank`, or `no_rank`.
  [[nodiscard]] int offset_rank(int rank, const Offset& offset) const;

  /// The shortest offset from `rank` to `other`; of two equally short ways round, the positive.
  [[nodiscard]] Offset offset_coords(int rank, int other) const;

  /// Whom `rank` receives from and sends to, when all ranks send along `offset`.
  [[nodiscard]] Shift offset_shift(int rank, const Offset& offset) const;

  /// The `offset_shift` of each offset. Entries beyond an open edge are `no_rank` and keep their
  /// place.
  [[nodiscard]] Neighborhood neighborhood(int rank, const std::vector<Offset>& offsets) const;

  /// The same for a stencil's neighbors, which leave out a lattice's direction at rest.
  [[nodiscard]] Neighborhood stencil_neighborhood(int rank, const Stencil& stencil) const;

  /// The length of each list that `stencil_neighborhood` returns.
  [[nodiscard]] int stencil_neighbor_count(const Stencil& stencil) const;

  /// Whether extents, periods and order are the same.
  bool operator==(const CartesianNaming&) const = default;

 private:
  void check_dimension(std::size_t entries, const char* what) const;
  void check_rank(int rank) const;
  [[nodiscard]] int step(int rank, const Offset& offset, int sign) const;

  std::vector<int> dims_;
  std::vector<bool> periods_;
  Order order_;
  std::vector<int> strides_;
  int size_ = 1;
};

}  // namespace cartwright
