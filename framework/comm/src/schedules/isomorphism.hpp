#pragma once

#include <cartwright/naming.hpp>

#include <optional>
#include <vector>

namespace cartwright::detail {

/// The offsets at which all ranks have their neighbors, and one rank's buffer slots for them.
struct Isomorphism {
  static constexpr int no_slot = -1;  // the neighbor lies beyond an open edge

  CartesianNaming naming;
  std::vector<Offset> offsets;  // the shortest ones, sorted; two edges to one rank give two
  std::vector<int> send_slots;
  std::vector<int> receive_slots;
};

/// The shortest offsets from `rank` to those of `destinations` that exist, sorted.
std::vector<Offset> sorted_offsets(const CartesianNaming& naming, int rank,
                                   const std::vector<int>& destinations);

/// Nothing unless `rank` sends along just those `offsets` that stay on the grid, and receives along
/// just those that come from it.
std::optional<Isomorphism> match_offsets(const CartesianNaming& naming, int rank,
                                         const Neighborhood& neighbors,
                                         const std::vector<Offset>& offsets);

}  // namespace cartwright::detail
