#include "halo_regions.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace cartwright::detail {
namespace {

/// For each component, the offsets at which it is used.
using Uses = std::map<int, std::vector<Offset>>;

Uses uses_of(const HaloSpec& spec, const Stencil& reads) {
  Uses uses;
  if (spec.components.empty()) {
    uses[HaloRegion::all_components] = reads.neighbors();
  } else if (std::ssize(spec.components) != spec.stencil.size() || spec.depth != 1) {
    throw InputError(
        fmt::format("a halo plan that selects components needs depth 1 and one list "
                    "for each of the {} offsets, not depth {} and {} lists",
                    spec.stencil.size(), spec.depth, spec.components.size()));
  }
  for (std::size_t i = 0; i < spec.components.size(); ++i) {
    for (const int component : spec.components[i]) {
      if (component < 0) {
        throw InputError(fmt::format("components count from 0; a halo plan names {}", component));
      }
      uses[component].push_back(spec.stencil.offsets()[i]);
    }
  }
  for (const auto& [component, offsets] : uses) {
    if (spec.direction == HaloDirection::to_owners && offsets.size() > 1) {
      throw InputError(
          "a halo plan to the owners needs each component at one offset only, or "
          "several ghosts would compete for a cell; list the components by offset");
    }
  }
  return uses;
}

/// Block coordinates and cell indices continue periodically beyond the grid, so a region has the
/// same indices for the rank whose ghosts it covers as its periodic image has for the owner.
class RegionFinder {
 public:
  RegionFinder(const Decomposition& blocks, Uses uses, bool wall_ghosts_write, Axes extension)
      : blocks_(blocks),
        uses_(std::move(uses)),
        wall_ghosts_write_(wall_ghosts_write),
        extension_(extension) {}

  /// What the block at `user` uses of the block at `owner`. With `wall_ghosts`, the ghosts beyond
  /// a wall belong to the block at that wall, which makes corners right in one exchange.
  [[nodiscard]] std::vector<HaloRegion> between(const Coords& user, const Coords& owner,
                                                bool wall_ghosts) const {
    std::vector<HaloRegion> regions;
    for (const auto& [component, offsets] : uses_) {
      Box hull{};
      for (const Offset& offset : offsets)
        hull = enclose(hull, used(user, owner, offset, wall_ghosts));
      if (!hull.empty()) regions.push_back({hull, component});
    }
    return regions;
  }

 private:
  [[nodiscard]] Box used(const Coords& user, const Coords& owner, const Offset& offset,
                         bool wall_ghosts) const {
    const CartesianNaming& naming = blocks_.naming();
    Box box{{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < naming.dimension(); ++axis) {
      const bool walled = wall_ghosts && !naming.periods()[axis];
      std::int64_t begin = blocks_.block_begin(axis, user[axis]) + offset[axis];
      std::int64_t end = blocks_.block_begin(axis, user[axis] + 1) + offset[axis];
      if (has(extension_, axis) && user[axis] == naming.dims()[axis] - 1) ++end;
      if (wall_ghosts_write_ && !naming.periods()[axis]) {
        if (user[axis] == 0) begin -= std::abs(offset[axis]);
        if (user[axis] == naming.dims()[axis] - 1) end += std::abs(offset[axis]);
      }
      if (!walled || owner[axis] > 0)
        begin = std::max(begin, blocks_.block_begin(axis, owner[axis]));
      if (!walled || owner[axis] < naming.dims()[axis] - 1) {
        end = std::min(end, blocks_.block_begin(axis, owner[axis] + 1));
      }
      if (begin >= end) return {};
      box = box.with_range(axis, static_cast<int>(begin), static_cast<int>(end));
    }
    return box;
  }

  static Box enclose(Box a, const Box& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    for (int axis = 0; axis < 3; ++axis) {
      a.begin[axis] = std::min(a.begin[axis], b.begin[axis]);
      a.end[axis] = std::max(a.end[axis], b.end[axis]);
    }
    return a;
  }

  const Decomposition& blocks_;
  Uses uses_;
  bool wall_ghosts_write_;
  Axes extension_;
};

/// The offsets to all blocks within the stencil's reach. A deep halo reaches past its neighbors.
std::vector<Offset> blocks_in_reach(const Decomposition& blocks, const Stencil& reads) {
  std::vector<Offset> offsets{Offset{}};
  for (int axis = 0; axis < reads.dimension(); ++axis) {
    const int hops = (reads.radius(axis) + blocks.thinnest(axis) - 1) / blocks.thinnest(axis);
    std::vector<Offset> longer;
    for (const Offset& offset : offsets) {
      for (int hop = -hops; hop <= hops; ++hop) longer.emplace_back(offset).push_back(hop);
    }
    offsets = std::move(longer);
  }
  std::erase(offsets, Offset(reads.dimension(), 0));
  return offsets;
}

Coords moved(Coords coords, const Offset& offset) {
  std::ranges::transform(coords, offset, coords.begin(), std::plus{});
  return coords;
}

}  // namespace

HaloRegions find_halo_regions(const Communicator& comm, const Decomposition& blocks,
                              const HaloSpec& spec, const Stencil& reads, Axes extension) {
  const bool to_ghosts = spec.direction == HaloDirection::to_ghosts;
  const RegionFinder finder(blocks, uses_of(spec, reads), spec.wall_ghosts_write && !to_ghosts,
                            extension);
  const CartesianNaming& naming = blocks.naming();
  const Coords here = comm.coords();

  HaloRegions candidates;
  candidates.rank_offsets = blocks_in_reach(blocks, reads);
  std::vector<std::uint8_t> needed;
  for (const Offset& offset : candidates.rank_offsets) {
    const auto regions_with = [&](const Coords& other, bool is_user) {
      if (naming.rank(other) == no_rank) return std::vector<HaloRegion>{};
      return is_user ? finder.between(other, here, to_ghosts)
                     : finder.between(here, other, to_ghosts);
    };
    const Coords destination = moved(here, offset);
    const Coords source = moved(here, negated(offset));
    candidates.sent.push_back(regions_with(destination, to_ghosts));
    candidates.received.push_back(regions_with(source, !to_ghosts));
    // An edge that only the walls cut off keeps its slot.
    const bool used = !finder.between(here, to_ghosts ? source : destination, false).empty();
    needed.push_back(used || !candidates.received.back().empty() ? 1 : 0);
  }
  comm.allreduce(needed, needed, op::max);

  HaloRegions regions;
  for (std::size_t i = 0; i < needed.size(); ++i) {
    if (needed[i] == 0) continue;
    regions.rank_offsets.push_back(candidates.rank_offsets[i]);
    regions.sent.push_back(candidates.sent[i]);
    regions.received.push_back(candidates.received[i]);
  }
  return regions;
}

}  // namespace cartwright::detail
