#include <cartwright/naming.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <cstdint>
#include <limits>

namespace cartwright {

CartesianNaming::CartesianNaming(std::vector<int> dims, std::vector<bool> periods, Order order)
    : dims_(std::move(dims)), periods_(std::move(periods)), order_(order), strides_(dims_.size()) {
  if (dims_.empty()) throw InputError("a process grid needs at least one axis", "dims");
  if (periods_.empty()) periods_.assign(dims_.size(), false);
  check_dimension(periods_.size(), "the list of periodic axes");
  for (int i = 0; i < dimension(); ++i) {
    const int axis = order_ == Order::row_major ? dimension() - 1 - i : i;
    if (dims_[axis] < 1 || dims_[axis] > std::numeric_limits<int>::max() / size_) {
      throw InputError(fmt::format("the process grid {} needs extents of 1 or more whose product "
                                   "is at most {}",
                                   format_extents(dims_), std::numeric_limits<int>::max()),
                       "dims");
    }
    strides_[axis] = size_;
    size_ *= dims_[axis];
  }
}

void CartesianNaming::check_dimension(std::size_t entries, const char* what) const {
  if (entries != dims_.size()) {
    throw InputError(fmt::format("{} has {} entries, but the process grid {} has {} axes", what,
                                 entries, format_extents(dims_), dimension()));
  }
}

void CartesianNaming::check_rank(int rank) const {
  if (rank < 0 || rank >= size_) {
    throw InputError(fmt::format("rank {} is not in the process grid {}, whose ranks are 0 to {}",
                                 rank, format_extents(dims_), size_ - 1));
  }
}

int CartesianNaming::step(int rank, const Offset& offset, int sign) const {
  check_rank(rank);
  check_dimension(offset.size(), "an offset");
  int result = 0;
  for (int axis = 0; axis < dimension(); ++axis) {
    const int extent = dims_[axis];
    std::int64_t coord = rank / strides_[axis] % extent + std::int64_t{sign} * offset[axis];
    if (coord < 0 || coord >= extent) {
      if (!periods_[axis]) return no_rank;
      coord = (coord % extent + extent) % extent;
    }
    result += static_cast<int>(coord) * strides_[axis];
  }
  return result;
}

int CartesianNaming::rank(const Coords& coords) const {
  check_dimension(coords.size(), "a position");
  return step(0, coords, 1);
}

Coords CartesianNaming::coords(int rank) const {
  check_rank(rank);
  Coords result(dims_.size());
  for (int axis = 0; axis < dimension(); ++axis) result[axis] = rank / strides_[axis] % dims_[axis];
  return result;
}

int CartesianNaming::offset_rank(int rank, const Offset& offset) const {
  return step(rank, offset, 1);
}

Offset CartesianNaming::offset_coords(int rank, int other) const {
  const Coords from = coords(rank);
  Offset offset = coords(other);
  for (int axis = 0; axis < dimension(); ++axis) {
    int& entry = offset[axis];
    entry -= from[axis];
    if (!periods_[axis]) continue;
    if (entry < 0) entry += dims_[axis];
    if (entry > dims_[axis] / 2) entry -= dims_[axis];
  }
  return offset;
}

Shift CartesianNaming::offset_shift(int rank, const Offset& offset) const {
  return {.source = step(rank, offset, -1), .destination = step(rank, offset, 1)};
}

Neighborhood CartesianNaming::neighborhood(int rank, const std::vector<Offset>& offsets) const {
  Neighborhood result;
  for (const Offset& offset : offsets) {
    const Shift shift = offset_shift(rank, offset);
    result.sources.push_back(shift.source);
    result.destinations.push_back(shift.destination);
  }
  return result;
}

Neighborhood CartesianNaming::stencil_neighborhood(int rank, const Stencil& stencil) const {
  return neighborhood(rank, stencil.neighbors());
}

int CartesianNaming::stencil_neighbor_count(const Stencil& stencil) const {
  check_dimension(stencil.dimension(), "an offset of the stencil");
  return static_cast<int>(stencil.neighbors().size());
}

}  // namespace cartwright
