#pragma once

// The links on which a population does not simply stream, sorted by what happens instead.

#include <cartwright/solvers/lattice_units.hpp>

#include "boundary_values.hpp"
#include "obstacle_map.hpp"
#include "populations.hpp"
#include "row_index.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace cartwright::detail {

struct FlowState;

/// Bounces back from a face that moves, or through which fluid is pushed.
struct DrivenLink {
  Link link;
  std::int64_t value;
};

struct ObstacleLink {
  enum class Rule : std::uint8_t {
    central,  // Ginzburg's interpolation
    nearer,   // Bouzidi's, for a surface in the nearer half of the link
    farther,
    plain,    // bounces back halfway, as it is
    swap,     // the same between two fluid cells of this rank, whose links then share their places
    swapped,  // the other link of a swap
  };

  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool is_plain() const { return rule >= Rule::plain; }

  Link link;
  Link behind;  // in the opposite direction
  float coefficient;
  std::uint16_t obstacle;
  std::uint8_t direction;
  Rule rule;
};

/// The links of a cell that bounce plainly off one obstacle. This list only serves the loads.
struct PlainLinks {
  Cell cell;
  std::uint32_t directions;  // a bit for each
  int obstacle;
};

/// The equilibrium's odd part along a link, at the velocity of the wall that cuts it.
struct WallMotion {
  float lasting;
  float fading;  // more, with the initial flow's velocity
};

/// A ghost beyond a slip face or a pressure opening is an image of the cell inside. It emits that
/// cell's populations, which then stream like any others.
struct ImageLink {
  Link source;
  Link emitted;
  double weight;
};

/// What a quiet outlet remembers in front of one cell.
struct OutletMemory {
  double excess;      // of the density on the face over the given one
  double mean_slope;  // of the density towards the face, lately
  double slant;  // the most, lately, of the squared sine between the velocity and the nearest axis
};

struct ImageCell {
  static constexpr std::int64_t no_value = -1;

  Cell cell;  // inside
  std::int64_t first_link;
  std::int64_t end_link;
  std::int64_t density;  // on the opening
  OutletMemory memory = {};
};

/// A cell at an opening that would feed the flow energy without bound. Where a given velocity draws
/// fluid out, bounce-back leaves behind whatever momentum it has beyond that velocity. And what
/// enters from the surroundings would bring its momentum for nothing.
struct DrainCell {
  Cell cell;
  Cell outward;
  bool faces_surroundings;
  std::int64_t velocity;  // the first of three components, of the face or of the surroundings
};

/// Where each cell's part of the lists is.
struct LinkRows {
  RowIndex walls;
  RowIndex driven;
  RowIndex obstacles;
  RowIndex shell_images;
  RowIndex core_images;
  RowIndex shell_drains;
  RowIndex core_drains;
};

struct FlowLinks {
  LinkRows rows;
  std::vector<Link> walls;
  std::vector<DrivenLink> driven;
  std::vector<ObstacleLink> obstacles;
  std::vector<WallMotion> wall_motions;  // for each of those, unless all are 0
  std::vector<PlainLinks> plain;
  std::vector<ImageLink> image_links;
  std::vector<ImageCell> shell_images;
  std::vector<ImageCell> core_images;
  std::vector<DrainCell> shell_drains;
  std::vector<DrainCell> core_drains;
};

/// Whether x_min and x_max are walls at rest. The kernels serve those themselves, so in the core
/// their links are not listed.
std::array<bool, 2> rests_across_x(const Grid& grid, const FlowProblem& problem);

/// The state's faces and obstacles. Where there are `slots`, plain bounce-back is folded into them
/// and not listed. Local; it throws where a formula is not finite.
FlowLinks find_flow_links(FlowState& state, const ObstacleMap& obstacles, SlotMap* slots);

}  // namespace cartwright::detail
