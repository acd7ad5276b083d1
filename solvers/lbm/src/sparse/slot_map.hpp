#pragma once

#include "boundaries/obstacle_map.hpp"

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

namespace cartwright::detail {

/// The slots of a rank's fluid and the places of its links, on the host, for the time of the
/// set-up. A cell's links that are not open must be named before its others, and all of them before
/// any that a ghost emits.
class SlotMap {
 public:
  /// The table holds places in 32 bits.
  static constexpr std::uint32_t most_places = std::numeric_limits<std::uint32_t>::max();

  /// Throws an InputError if there is too much fluid for that. Local.
  SlotMap(const Populations& flow, const ObstacleMap& obstacles);

  /// What leaves along this link comes back as it is.
  void fold(Cell cell, int direction);

  /// A link on which a list works out what comes back.
  Link closed(Cell cell, int direction);

  /// Any link from an owned fluid cell. If it has not been named yet, it is open.
  Link link(Cell cell, int direction);

  /// A link from a ghost beyond a face into the domain.
  Link emitted(Cell ghost, int direction);

  /// The links along each edge of the grid's graph, in the same order at both ends.
  struct Crossings {
    std::vector<std::vector<Link>> sent;
    std::vector<std::vector<Link>> received;
  };

  /// Opens all other links. Collective.
  Crossings finish();

  [[nodiscard]] int shell_blocks() const { return shell_blocks_; }
  [[nodiscard]] int blocks() const { return static_cast<int>(cells_.size() / Slots::lanes); }
  [[nodiscard]] std::uint32_t places() const { return places_; }

 private:
  friend class FluidStore;

  /// A population that a rank needs from another.
  struct Wanted {
    Cell from;  // in the domain, or beyond a face that is not periodic
    int direction;
    int edge;
  };

  void number_cells(const ObstacleMap& obstacles);
  void check_room(std::int64_t places) const;
  std::uint32_t spare_place();

  /// Across the periodic faces that join this block to itself.
  [[nodiscard]] Cell nearest_image(Cell cell) const;

  /// Asks for what arrives on `link`, if another rank sends it off.
  void ask_for(Cell from, int direction, Link link);

  static constexpr std::uint32_t unset = most_places;

  Grid grid_;
  Box domain_;
  Addresses at_;  // into these vectors
  std::vector<std::uint8_t> numbers_;
  std::vector<std::uint32_t> firsts_;
  std::vector<std::int64_t> cells_;
  std::vector<std::uint32_t> outers_;
  int shell_blocks_ = 0;
  std::uint32_t places_ = 0;

  std::map<std::array<int, 4>, std::uint32_t> emitted_;  // by ghost and direction
  std::vector<int> sources_;
  std::vector<Wanted> wanted_;
  std::vector<std::vector<Link>> received_;
};

}  // namespace cartwright::detail
