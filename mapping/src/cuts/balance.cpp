// Rectilinear partitioning. The work summed over the other axes gives each axis its first cuts.
// With those of the others held, the best cuts of one axis can then be found exactly, and the axes
// take turns until none gains (after Nicol, JPDC 1994).

#include <cartwright/mapping/balance.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "chains.hpp"
#include "factors.hpp"
#include "halo_shares.hpp"
#include "step_cost.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

namespace cartwright {
namespace {

constexpr double near_enough = 1.04;    // an imbalance for which even cuts are not given up
constexpr double least_speedup = 1.02;  // by the model, for which they are

// The work is known and the halos' cost is a guess, so it takes a clear case to accept more than
// this imbalance for the sake of smaller halos.
constexpr double fair_imbalance = 1.15;
constexpr double clear_speedup = 1.5;

constexpr double no_imbalance = 1.01;  // that is worth another turn
constexpr std::size_t first_process_grids = 8;
constexpr int most_rounds = 6;
constexpr std::int64_t most_sums_at_all_cells = 1 << 16;

double sum_of(const std::vector<std::int64_t>& values) {
  return static_cast<double>(std::accumulate(values.begin(), values.end(), std::int64_t{0}));
}

/// Where cuts may move to, if trying all cells would take too many sums: a few cells around each,
/// ever further apart. Their number does not grow with the grid, and later rounds close in.
std::vector<int> places_near(const std::vector<int>& cuts, int cells) {
  std::set<int> places(cuts.begin(), cuts.end());
  for (std::size_t i = 0; i <= cuts.size(); ++i) {
    const int begin = i == 0 ? 0 : cuts[i - 1];
    const int end = i == cuts.size() ? cells : cuts[i];
    for (int step = (end - begin) / 2, left = 8; step > 0 && left > 0; step /= 2, --left)
      places.insert({begin + step, end - step});
  }
  return {places.begin(), places.end()};
}

std::vector<int> all_places(int cells) {
  std::vector<int> places(cells - 1);
  std::iota(places.begin(), places.end(), 1);
  return places;
}

struct Candidate {
  Balance balance;
  double time;  // of a step, over the mean work
};

class CutSearch {
 public:
  CutSearch(const CutRequest& request, const Machine& machine, const WorkSums& work,
            const Decomposition& plain)
      : request_(request),
        machine_(machine),
        work_(work),
        plain_(plain),
        axes_(plain.naming().dimension()),
        loads_(request.loads.empty() ? std::vector<HaloLoad>{{request.stencil}} : request.loads),
        mean_(sum_of(work(Cuts(axes_), Tally::work)) / machine.ranks()),
        cells_each_((request.halos == Halos::whole
                         ? static_cast<double>(plain.cell_count())
                         : sum_of(work(Cuts(axes_), Tally::working_cells))) /
                    machine.ranks()) {
    for (const HaloLoad& load : loads_) bytes_per_cell_ += load.bytes_per_cell;
  }

  /// Whether the plain blocks have about the same work, or all about the same for each cell.
  [[nodiscard]] bool is_plain_enough() const {
    const std::vector<std::int64_t> sums = work_(plain_.cuts(), Tally::work);
    const double per_cell = mean_ * machine_.ranks() / static_cast<double>(plain_.cell_count());
    bool is_uniform = true;
    for (int position = 0; position < machine_.ranks(); ++position) {
      const Coords coords = plain_.naming().coords(position);
      double usual = per_cell;
      for (int axis = 0; axis < axes_; ++axis) usual *= plain_.block_extent(axis, coords[axis]);
      is_uniform &= static_cast<double>(sums[box_of(plain_, coords)]) <= near_enough * usual;
    }
    return is_uniform || static_cast<double>(std::ranges::max(sums)) <= near_enough * mean_;
  }

  /// A halo's cell is priced by the mean work of the cells that may be sent.
  [[nodiscard]] Candidate judged(const Decomposition& blocks) const {
    const std::vector<std::int64_t> sums = work_(blocks.cuts(), Tally::work);
    Candidate result{{blocks, static_cast<double>(std::ranges::max(sums)) / mean_}, 0};
    ProcessGraph graph(blocks, loads_);
    if (request_.halos == Halos::where_work) {
      result.balance.shares = detail::halo_shares(blocks, graph, request_.stencil, work_);
      graph = graph.thinned(result.balance.shares);
    }
    const CartesianNaming& naming = blocks.naming();
    for (int position = 0; position < naming.size(); ++position) {
      const Coords coords = naming.coords(position);
      double halo = 0;
      for (std::size_t edge = 0; const std::int64_t bytes : graph.weights(coords)) {
        const Offset& offset = graph.offsets()[edge++];
        const int target = naming.offset_rank(position, offset);
        if (target != no_rank && target != position)
          halo += static_cast<double>(bytes) * detail::halo_cell_cost(offset[0] != 0);
      }
      result.time =
          std::max(result.time, static_cast<double>(sums[box_of(blocks, coords)]) / mean_ +
                                    halo / bytes_per_cell_ / cells_each_);
    }
    if (machine_.nodes() > 1) {
      result.time +=
          detail::network_cost(graph, bytes_per_cell_, machine_, request_.objective) / cells_each_;
    }
    return result;
  }

  /// The process grids that are worth a closer look, with their first cuts.
  [[nodiscard]] std::vector<Decomposition> promising() const {
    std::vector<detail::Stripes> profiles;
    profiles.reserve(axes_);
    for (int axis = 0; axis < axes_; ++axis)
      profiles.push_back(stripes(Cuts(axes_), axis, all_places(cells(axis))));
    std::map<std::pair<int, int>, std::vector<int>> known;  // by axis and number of blocks
    std::multimap<double, Decomposition> ranked;
    const auto consider = [&](const std::vector<int>& dims) {
      const Decomposition even(plain_.cells(), CartesianNaming(dims, plain_.naming().periods()));
      Cuts cuts = even.cuts();
      // As if the work were the product of its profiles.
      double imbalance = 1;
      double halo = 0;
      for (int axis = 0; axis < axes_; ++axis) {
        if (dims[axis] == 1) continue;
        const detail::Stripes& profile = profiles[axis];
        std::vector<int>& along = known[{axis, dims[axis]}];
        if (along.empty())
          along = profile.best_cuts(cuts[axis], profile.quantiles(cuts[axis]), thinnest(axis));
        cuts[axis] = along;
        imbalance *=
            static_cast<double>(profile.busiest(along)) * dims[axis] / mean_ / machine_.ranks();
        halo += 2.0 * (dims[axis] - 1) * request_.stencil.radius(axis) / cells(axis) *
                detail::halo_cell_cost(axis == 0);
      }
      ranked.emplace(imbalance + halo, Decomposition(even.cells(), even.naming(), cuts));
    };
    if (request_.dims.empty()) {
      std::vector<int> dims(axes_);
      const auto most = [&](std::size_t axis) {
        return cells(static_cast<int>(axis)) / thinnest(static_cast<int>(axis));
      };
      detail::for_each_factoring(dims, machine_.ranks(), most, [&] { consider(dims); });
    } else {
      consider(request_.dims);
    }
    return varied(ranked);
  }

  /// Turns that ease all busy blocks come first, as those that serve the busiest alone get stuck.
  [[nodiscard]] Decomposition refined(const Decomposition& blocks) const {
    const std::vector<int>& dims = blocks.naming().dims();
    const auto cut_axes = std::ranges::count_if(dims, [](int count) { return count > 1; });
    if (cut_axes == 1) return blocks;
    Cuts best = blocks.cuts();
    double least = HUGE_VAL;
    for (const bool eases : {true, false}) {
      Cuts cuts = best;
      for (int turn = 0, settled = 0;
           settled < cut_axes && least > no_imbalance * mean_ && turn < most_rounds * axes_;
           ++turn) {
        const int axis = turn % axes_;
        if (dims[axis] == 1) continue;
        const bool tries_all =
            std::int64_t{cells(axis)} * machine_.ranks() / dims[axis] <= most_sums_at_all_cells;
        const detail::Stripes along = stripes(
            cuts, axis, tries_all ? all_places(cells(axis)) : places_near(cuts[axis], cells(axis)));
        std::vector<int> next = along.best_cuts(cuts[axis], cuts[axis], thinnest(axis));
        if (const auto busiest = static_cast<double>(along.busiest(next)); busiest < least) {
          least = busiest;
          best = cuts;
          best[axis] = next;
        }
        if (eases) next = along.eased(next, thinnest(axis));
        settled = next == cuts[axis] ? settled + 1 : tries_all ? 1 : 0;
        cuts[axis] = std::move(next);
      }
    }
    return {blocks.cells(), blocks.naming(), std::move(best)};
  }

 private:
  [[nodiscard]] int cells(int axis) const { return plain_.cells()[axis]; }

  /// Staggered fields need a cell more than the stencil reaches. What works with plain cuts should
  /// work with these.
  [[nodiscard]] int thinnest(int axis) const {
    return std::min(request_.stencil.radius(axis) + 1, plain_.thinnest(axis));
  }

  static std::size_t box_of(const Decomposition& blocks, const Coords& coords) {
    std::size_t box = 0;
    for (std::size_t axis = coords.size(); axis-- > 0;)
      box = box * blocks.naming().dims()[axis] + coords[axis];
    return box;
  }

  [[nodiscard]] detail::Stripes stripes(Cuts cuts, int axis, const std::vector<int>& places) const {
    std::size_t stride = 1;
    for (int before = 0; before < axis; ++before) stride *= cuts[before].size() + 1;
    cuts[axis] = places;
    return {places, cells(axis), work_(cuts, Tally::work), stride};
  }

  /// The first few. Work that is no product of profiles, such as a ball, is shared best where some
  /// axes are cut little, so the first of each such kind is among them.
  static std::vector<Decomposition> varied(const std::multimap<double, Decomposition>& ranked) {
    std::vector<Decomposition> chosen;
    std::set<std::vector<int>> kinds;
    for (const auto& [estimate, blocks] : ranked) {
      std::vector<int> kind = blocks.naming().dims();
      for (int& count : kind) count = std::min(count, 3);
      if (kinds.insert(kind).second || chosen.size() < first_process_grids)
        chosen.push_back(blocks);
    }
    return chosen;
  }

  const CutRequest& request_;
  const Machine& machine_;
  const WorkSums& work_;
  const Decomposition& plain_;
  int axes_;
  std::vector<HaloLoad> loads_;
  double bytes_per_cell_ = 0;
  double mean_;        // the work of a rank
  double cells_each_;  // a rank's share of the cells that may be sent
};

/// The process grid that given cuts make.
std::vector<int> checked_dims(const CutRequest& request, int ranks) {
  if (request.cuts.size() != request.cells.size()) {
    throw InputError(fmt::format("there are {} lists of cuts for {} axes; give one list an axis",
                                 request.cuts.size(), request.cells.size()),
                     "cuts");
  }
  if (!request.dims.empty()) return request.dims;
  std::vector<int> dims = dims_of(request.cuts);
  const double count = std::accumulate(dims.begin(), dims.end(), 1.0, std::multiplies{});
  if (count == ranks) return dims;
  throw InputError(
      fmt::format("the cuts make {} blocks, and the job has {} rank{}; run it on {:.0f}, "
                  "or give cuts that make one block a rank",
                  format_extents(dims), ranks, ranks == 1 ? "" : "s", count),
      "cuts");
}

}  // namespace

std::vector<int> dims_of(const Cuts& cuts) {
  std::vector<int> dims;
  for (const std::vector<int>& along : cuts) dims.push_back(static_cast<int>(along.size()) + 1);
  return dims;
}

Balance balance(const CutRequest& request, const Machine& machine) {
  const bool is_cut = !request.cuts.empty();
  const Decomposition even =
      decompose(request.cells, request.stencil, machine, request.periodic,
                is_cut ? checked_dims(request, machine.ranks()) : request.dims, request.objective,
                request.loads);
  Balance result{{even.cells(), even.naming(), request.cuts}, 1};
  for (int axis = 0; axis < even.naming().dimension(); ++axis) {
    const int blocks = even.naming().dims()[axis];
    result.imbalance *= 1.0 * result.blocks.thickest(axis) * blocks / even.cells()[axis];
    const int thinnest = result.blocks.thinnest(axis);
    if (blocks == 1 || thinnest >= request.stencil.radius(axis)) continue;
    throw InputError(
        fmt::format("the cuts [{}] leave a block {} thick, and the stencil reaches {} "
                    "cells; keep them that far from each other and from the ends",
                    fmt::join(request.cuts[axis], ", "), thinnest, request.stencil.radius(axis)),
        "cuts");
  }
  return result;
}

Balance balance(const CutRequest& request, const Machine& machine, const WorkSums& work) {
  if (request.cells.size() > 3) {
    throw InputError(
        fmt::format("weights take a grid of 1 to 3 axes, not {}", request.cells.size()), "weights");
  }
  Balance plain = balance(request, machine);
  if (machine.ranks() == 1) return plain;
  const CutSearch search(request, machine, work, plain.blocks);
  const Candidate kept = search.judged(plain.blocks);
  if (!request.cuts.empty() || search.is_plain_enough()) return kept.balance;

  Candidate fastest = kept;
  std::optional<Candidate> fair;
  for (const Decomposition& start : search.promising()) {
    const Candidate next = search.judged(search.refined(start));
    if (next.time * least_speedup > kept.time) continue;
    if (next.time < fastest.time) fastest = next;
    if (next.balance.imbalance <= fair_imbalance && (!fair || next.time < fair->time)) fair = next;
  }
  return fair && fair->time < clear_speedup * fastest.time ? fair->balance : fastest.balance;
}

std::string describe_cuts(const Decomposition& blocks, double imbalance) {
  constexpr std::size_t most_shown = 8;
  std::vector<std::string> axes;
  for (int axis = 0; const std::vector<int>& cuts : blocks.cuts()) {
    const std::string name = axis < 3 ? std::string(1, "xyz"[axis]) : fmt::format("axis {}", axis);
    if (cuts.size() > most_shown) {
      axes.push_back(fmt::format("{} every {} to {} cells", name, blocks.thinnest(axis),
                                 blocks.thickest(axis)));
    } else if (!cuts.empty()) {
      axes.push_back(fmt::format("{} at {}", name, fmt::join(cuts, ", ")));
    }
    ++axis;
  }
  return fmt::format("{}; the busiest rank has {:.2f} times the mean work",
                     blocks.is_even() ? "even" : fmt::format("{}", fmt::join(axes, "; ")),
                     imbalance);
}

}  // namespace cartwright
