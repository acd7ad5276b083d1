#pragma once

#include <cartwright/lattice.hpp>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {

/// A step in Cartesian space, one entry an axis.
using Offset = std::vector<int>;

/// An ordered list of distinct offsets: the cells that an update reads, or the ranks that a rank
/// talks to. It may be asymmetric.
class Stencil {
 public:
  /// Throws an InputError unless there is an offset, all have the same number of entries, and none
  /// is listed twice. `name` appears in messages.
  explicit Stencil(std::vector<Offset> offsets, std::string name = "custom");

  /// From a list such as `{{1, 0}, {-1, 0}}`.
  Stencil(std::initializer_list<Offset> offsets) : Stencil(std::vector<Offset>(offsets)) {}

  /// The name, offsets and weights of a lattice such as D3Q19, in the lattice's order.
  template <std::size_t D, std::size_t Q>
  Stencil(const Lattice<D, Q>& lattice)
      : name_(lattice.name), weights_(lattice.weights.begin(), lattice.weights.end()) {
    for (const auto& offset : lattice.offsets) offsets_.emplace_back(offset.begin(), offset.end());
  }

  /// Looks up "D3Q19", "moore:2", "von-neumann" and the like, in any letter case. The two families
  /// need `dimension`; a lattice is checked against it when it is given.
  static Stencil named(std::string_view name, std::optional<int> dimension = {});

  /// Reads a list of offsets such as "1,0;-1,0".
  static Stencil parse_offsets(std::string_view text);

  /// Such as "D3Q19", or "custom".
  [[nodiscard]] const std::string& name() const { return name_; }

  /// The number of axes.
  [[nodiscard]] int dimension() const { return static_cast<int>(offsets_.front().size()); }

  /// The number of offsets, with the zero offset if the stencil has it.
  [[nodiscard]] int size() const { return static_cast<int>(offsets_.size()); }

  /// All offsets, in their order.
  [[nodiscard]] const std::vector<Offset>& offsets() const { return offsets_; }

  /// The offsets without the zero offset.
  [[nodiscard]] std::vector<Offset> neighbors() const;

  /// One weight an offset for a lattice; otherwise empty.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// The place of `offset` in `offsets()`, if the stencil has it.
  [[nodiscard]] std::optional<int> index_of(const Offset& offset) const;

  /// The index of the negated offset, if the stencil has it.
  [[nodiscard]] std::optional<int> opposite(int index) const;

  /// The longest step along `axis`, either way.
  [[nodiscard]] int radius(int axis) const;

  /// The longest step along any axis.
  [[nodiscard]] int radius() const;

  /// The offsets reached in at most `steps` applications, the zero offset included.
  [[nodiscard]] Stencil repeated(int steps) const;

 private:
  std::string name_;
  std::vector<Offset> offsets_;
  std::vector<double> weights_;
};

/// The non-zero offsets whose entries' magnitudes add up to at most `radius`, last axis fastest.
Stencil von_neumann(int dimension, int radius = 1);

/// The non-zero offsets with no entry beyond `radius`, last axis fastest.
Stencil moore(int dimension, int radius = 1);

/// The offset that leads back.
Offset negated(Offset offset);

}  // namespace cartwright
