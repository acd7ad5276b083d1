// The domain is parted at its driven periodic faces, and its regions are then joined across them
// again, each with the number of periods by which it lies off. A pore that can be reached with two
// such numbers goes all the way around.

#include "pores.hpp"

#include <cartwright/solvers/space.hpp>

#include "boundaries/fluid_regions.hpp"
#include "formulas.hpp"
#include "state.hpp"

#include <bit>
#include <map>
#include <numeric>
#include <set>

namespace cartwright::detail {
namespace {

using Axes3 = std::array<bool, 3>;

/// Two regions that touch across periodic faces, or with `to` negative, a region at an opening.
struct Contact {
  std::int64_t from;
  std::int64_t to;
  std::array<std::int64_t, 3> laps;

  auto operator<=>(const Contact&) const = default;
};

std::int64_t name_of_opening(Face face) { return -1 - static_cast<int>(face); }

/// On all ranks, in the same order. Collective.
std::vector<Contact> find_contacts(const FlowState& state, const ObstacleMap& obstacles,
                                   const FluidRegions& regions, Axes3 parted) {
  const Grid& grid = state.grid;
  const Box domain = grid.domain();
  std::vector<int> owners;
  std::vector<Contact> links;  // to cells
  const auto add_links = [&](Cell cell, int across) {
    for (const Cell step : obstacles.steps()) {
      if (step[across] <= 0 || !obstacles.is_open(cell, step)) continue;
      const Cell end = moved(cell, step);
      Contact link{regions.region_of(cell), index_in(domain, obstacles.inside(end)), {}};
      bool meets_a_face = false;
      for (int axis = 0; axis < 3; ++axis) {
        const int lap = end[axis] < 0 ? -1 : end[axis] >= domain.end[axis] ? 1 : 0;
        link.laps.at(axis) = parted.at(axis) ? lap : 0;
        meets_a_face = meets_a_face || (lap != 0 && !grid.is_periodic(axis));
      }
      if (meets_a_face) continue;
      owners.push_back(grid.owner_of(obstacles.inside(end)));
      links.push_back(link);
    }
  };
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const Box cells = parted.at(axis) ? grid.owned_along(face_of(axis, true)) : Box{};
    for (std::int64_t i = 0; i < cells.size(); ++i) {
      if (!obstacles.is_solid(cells.cell(i))) add_links(cells.cell(i), axis);
    }
  }
  grid.comm().alltoall_crs(owners, links, links);
  std::set<Contact> own;
  for (const Contact& link : links)
    own.insert({link.from, regions.region_of(domain.cell(link.to)), link.laps});
  for (const Face face : grid.walls()) {
    if (!state.problem.is_open(face)) continue;
    for (const Cell cell : obstacles.cells_open_to(face))
      own.insert({regions.region_of(cell), name_of_opening(face), {}});
  }
  const std::vector<std::int64_t> counts = grid.comm().allgather(std::int64_t{std::ssize(own)});
  std::vector<Contact> all(std::reduce(counts.begin(), counts.end()));
  grid.comm().allgatherv(std::vector(own.begin(), own.end()), all, counts);
  std::ranges::sort(all);
  return all;
}

/// What a region belongs to.
struct Membership {
  std::int64_t pore;  // its lowest region
  Cell laps = {};     // of this region from that one
  bool winds = false;
  unsigned openings = 0;  // a bit for each face

  [[nodiscard]] bool has_path() const { return winds || std::popcount(openings) > 1; }
};

/// For the regions that have contacts.
std::map<std::int64_t, Membership> join(const std::vector<Contact>& contacts) {
  std::map<std::int64_t, std::vector<std::pair<std::int64_t, Cell>>> neighbors;
  for (const auto& [from, to, laps] : contacts) {
    const Cell way{static_cast<int>(laps[0]), static_cast<int>(laps[1]), static_cast<int>(laps[2])};
    neighbors[from].emplace_back(to, way);
    if (to >= 0) neighbors[to].emplace_back(from, moved({}, way, -1));
  }
  std::map<std::int64_t, Membership> members;
  for (const auto& entry : neighbors) {
    Membership whole{entry.first};
    if (!members.try_emplace(entry.first, whole).second) continue;
    std::vector<std::int64_t> found{entry.first};
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (const auto& [other, way] : neighbors.at(found[next])) {
        if (other < 0) {
          whole.openings |= 1U << static_cast<unsigned>(-1 - other);
          continue;
        }
        const Cell laps = moved(members.at(found[next]).laps, way);
        const auto [member, is_new] = members.try_emplace(other, Membership{whole.pore, laps});
        if (is_new) found.push_back(other);
        whole.winds = whole.winds || member->second.laps != laps;
      }
    }
    for (const std::int64_t region : found) {
      whole.laps = members.at(region).laps;
      members.at(region) = whole;
    }
  }
  return members;
}

/// Sums of integers, so that the middle has the same bits on any ranks.
struct PoreExtent {
  std::int64_t pore;
  std::int64_t cells;
  std::array<std::int64_t, 3> places;

  void add(const PoreExtent& other) {
    pore = other.pore;
    cells += other.cells;
    for (int axis = 0; axis < 3; ++axis) places.at(axis) += other.places.at(axis);
  }
};

/// Turns each rank's parts into the wholes, which meet on the rank of their first cell. Collective.
void add_up(const Grid& grid, std::map<std::int64_t, PoreExtent>& extents) {
  std::vector<int> owners;
  std::vector<PoreExtent> parts;
  for (const auto& [pore, extent] : extents) {
    owners.push_back(grid.owner_of(grid.domain().cell(pore)));
    parts.push_back(extent);
  }
  const Arrivals arrivals = grid.comm().alltoall_crs(owners, parts, parts);
  std::map<std::int64_t, PoreExtent> wholes;
  for (const PoreExtent& part : parts) wholes[part.pore].add(part);
  for (PoreExtent& part : parts) part = wholes.at(part.pore);
  grid.comm().alltoall_crs(arrivals.sources, parts, parts);
  for (const PoreExtent& whole : parts) extents.at(whole.pore) = whole;
}

struct OwnedRun {
  Box cells;
  Membership member;
};

/// Of the density, from one cell to the next.
Point rise_at_rest(const FlowState& state) {
  Point rise;
  for (int axis = 0; axis < state.grid.dimension(); ++axis)
    rise[axis] =
        3 * state.problem.acceleration[axis]({}) * state.units.time_step / state.units.velocity;
  return rise;
}

/// The density that balances the acceleration about each pore's middle, which keeps its mass.
std::vector<Pores::Run> start_under_weight(const FlowState& state,
                                           const std::vector<OwnedRun>& runs) {
  const Grid& grid = state.grid;
  const auto unrolled_begin = [&](const OwnedRun& run) {
    Cell cell = run.cells.begin;
    for (int axis = 0; axis < 3 && !run.member.winds; ++axis)
      cell[axis] += run.member.laps[axis] * grid.domain().end[axis];
    return cell;
  };
  std::map<std::int64_t, PoreExtent> extents;
  for (const OwnedRun& run : runs) {
    const std::int64_t length = run.cells.size();
    const Cell cell = unrolled_begin(run);
    extents[run.member.pore].add(
        {run.member.pore,
         length,
         {length * cell.x + length * (length - 1) / 2, length * cell.y, length * cell.z}});
  }
  add_up(grid, extents);
  const Point weight = rise_at_rest(state);
  std::vector<Pores::Run> starts;
  starts.reserve(runs.size());
  for (const OwnedRun& run : runs) {
    const PoreExtent& extent = extents.at(run.member.pore);
    Pores::Run start{run.cells.begin, run.cells.extent(0), 0, 0};
    for (int axis = 0; axis < 3; ++axis) {
      if (run.member.winds && grid.is_periodic(axis)) continue;
      // From the domain's first cell, so that where a run begins changes no bit.
      const int from = axis == 0 ? run.cells.begin.x : 0;
      start.at_zero += weight[axis] * (unrolled_begin(run)[axis] - from -
                                       static_cast<double>(extent.places.at(axis)) /
                                           static_cast<double>(extent.cells));
      if (axis == 0) start.slope = weight.x;
    }
    starts.push_back(start);
  }
  return starts;
}

std::vector<Pores::Run> start_between(Face lower, const FlowState& state,
                                      const std::vector<OwnedRun>& runs) {
  const int axis = axis_of(lower);
  const auto density_on = [&](Face face) {
    return (std::get<PressureOpening>(state.problem.boundary(face)).pressure({}) -
            state.pressure_level) /
           state.units.pressure;
  };
  const double slope =
      (density_on(face_of(axis, true)) - density_on(lower)) / state.grid.domain().end[axis];
  std::vector<Pores::Run> starts;
  for (const auto& [cells, member] : runs) {
    const auto face = static_cast<Face>(std::countr_zero(member.openings));
    const double rise = member.has_path() ? slope : rise_at_rest(state)[axis];
    const double from_face = 0.5 + (axis == 0 ? 0 : cells.begin[axis]) -
                             (is_upper(face) ? state.grid.domain().end[axis] : 0);
    starts.push_back(
        {cells.begin, cells.extent(0), density_on(face) + rise * from_face, axis == 0 ? rise : 0});
  }
  return starts;
}

struct PaintRun {
  const Pores::Run* runs;
  FieldView<double> density;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const Pores::Run& run = runs[i];
    for (Cell cell = run.begin; cell.x < run.begin.x + run.length; ++cell.x)
      density(cell) = run.at_zero + run.slope * cell.x;
  }
};

}  // namespace

Pores::Pores(const FlowState& state, const ObstacleMap& obstacles, bool finds_start)
    : has_start_(finds_start) {
  const Grid& grid = state.grid;
  const FlowProblem& problem = state.problem;
  Axes3 parted{};
  for (int axis = 0; axis < grid.dimension(); ++axis)
    parted.at(axis) = grid.is_periodic(axis) && !problem.acceleration[axis].is_zero();
  std::vector<Face> openings = grid.walls();
  std::erase_if(openings, [&](Face face) { return !problem.is_open(face); });
  if (problem.obstacles.empty() || (parted == Axes3{} && openings.size() < 2)) return;

  const FluidRegions regions(grid, problem, obstacles, parted);
  const auto members = join(find_contacts(state, obstacles, regions, parted));
  std::vector<OwnedRun> closed;
  std::vector<OwnedRun> open;
  std::int64_t connected = 0;
  regions.for_each_owned_run([&](const Box& cells, std::int64_t region) {
    const auto found = members.find(region);
    const Membership member = found != members.end() ? found->second : Membership{region};
    if (member.has_path()) connected += cells.size();
    if (finds_start) (member.openings == 0 ? closed : open).push_back({cells, member});
  });
  connected_porosity_ = static_cast<double>(grid.comm().allreduce(connected, op::sum)) /
                        static_cast<double>(grid.domain().size());
  if (!finds_start) return;
  runs_ = start_under_weight(state, closed);
  if (!openings.empty())
    std::ranges::copy(start_between(openings.front(), state, open), std::back_inserter(runs_));
}

std::optional<Field<double>> Pores::start(const Grid& grid) const {
  if (!has_start_) return {};
  Field<double> density("density", grid, {.ghost_depth = 0});
  const auto runs = device_list("cartwright::lbm::pore_runs", runs_);
  for_each_item("cartwright::lbm::pore_start", runs, PaintRun{runs.data(), density.view()});
  return density;
}

}  // namespace cartwright::detail
