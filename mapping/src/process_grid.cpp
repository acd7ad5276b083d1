#include <cartwright/mapping/process_grid.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "factors.hpp"
#include "halo_shape.hpp"
#include "step_cost.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>

namespace cartwright {
namespace {

constexpr std::size_t most_costed = 256;
constexpr std::size_t most_choices = 12;
constexpr std::int64_t placing_work = 60'000'000;  // in edges, over all choices

constexpr int most_idle_ranks = 8;
constexpr double least_gain_from_idling = 1.03;

struct Choice {
  double cost;
  std::vector<int> dims;

  auto operator<=>(const Choice&) const = default;
};

class ProcessGridSearch {
 public:
  ProcessGridSearch(const std::vector<int>& cells, const Stencil& stencil,
                    std::vector<bool> periodic, const std::vector<HaloLoad>& loads = {})
      : cells_(cells),
        periodic_(std::move(periodic)),
        loads_(loads.empty() ? std::vector<HaloLoad>{{stencil, 1}} : loads),
        halo_(loads_) {
    for (const HaloLoad& load : loads_) bytes_per_cell_ += load.bytes_per_cell;
    for (int axis = 0; axis < stencil.dimension(); ++axis) {
      reach_.push_back(stencil.radius(axis));
      most_blocks_.push_back(std::max(1, cells[axis] / std::max(1, stencil.radius(axis))));
    }
  }

  /// Whether no cut leaves a block thinner than the stencil reaches.
  [[nodiscard]] bool fits(const std::vector<int>& dims) const {
    return std::ranges::equal(dims, most_blocks_, std::less_equal{});
  }

  /// The process grids that fit, the cheapest for one rank first. Ties go to the grid that cuts the
  /// earlier axes less.
  [[nodiscard]] std::vector<Choice> choices(int ranks) const {
    std::set<Choice> found;
    std::vector<int> dims(cells_.size());
    const auto most = [&](std::size_t axis) { return most_blocks_[axis]; };
    detail::for_each_factoring(dims, ranks, most, [&] {
      // The share of the cells that lie on cuts picks the grids that are worth costing.
      double on_cuts = 0;
      for (std::size_t i = 0; i < dims.size(); ++i) on_cuts += reach_[i] * dims[i] / cells_[i];
      found.insert({on_cuts, dims});
      if (found.size() > most_costed) found.erase(std::prev(found.end()));
    });
    std::vector<Choice> ranked(found.begin(), found.end());
    for (Choice& choice : ranked) choice.cost = rank_cost(choice.dims);
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), most_choices));
    return ranked;
  }

  [[nodiscard]] int most_ranks_below(int ranks) const {
    const double capacity =
        std::accumulate(most_blocks_.begin(), most_blocks_.end(), 1.0, std::multiplies{});
    auto fewer = static_cast<int>(std::min<double>(capacity, ranks - 1));
    while (choices(fewer).empty()) --fewer;
    return fewer;
  }

  /// The work of the largest block, with the halo that a block has on average.
  [[nodiscard]] double rank_cost(const std::vector<int>& dims) const {
    std::vector<int> extents(cells_.size());
    double cost = 1;
    for (std::size_t axis = 0; axis < cells_.size(); ++axis) {
      extents[axis] = (cells_[axis] + dims[axis] - 1) / dims[axis];
      cost *= extents[axis];
    }
    for (std::size_t i = 0; i < halo_.directions().size(); ++i) {
      const Offset& direction = halo_.directions()[i];
      double with_neighbor = 1;
      bool remote = false;
      for (std::size_t axis = 0; axis < cells_.size(); ++axis) {
        if (direction[axis] == 0) continue;
        if (!periodic_[axis]) with_neighbor *= (dims[axis] - 1.0) / dims[axis];
        remote = remote || dims[axis] > 1;
      }
      if (!remote) continue;
      cost += with_neighbor * halo_.bytes(i, extents) / bytes_per_cell_ *
              detail::halo_cell_cost(direction[0] != 0);
    }
    return cost;
  }

  /// What the cells that leave the nodes add to that.
  [[nodiscard]] double network_cost(const std::vector<int>& dims, const Machine& machine,
                                    Objective objective) const {
    if (machine.nodes() == 1) return 0;
    return detail::network_cost(ProcessGraph({cells_, CartesianNaming(dims, periodic_)}, loads_),
                                bytes_per_cell_, machine, objective);
  }

 private:
  std::vector<int> cells_;
  std::vector<bool> periodic_;
  std::vector<HaloLoad> loads_;
  double bytes_per_cell_ = 0;  // of all loads
  detail::HaloShape halo_;
  std::vector<double> reach_;
  std::vector<int> most_blocks_;
};

/// Niethammer and Rabenseifner's grid, for equal nodes, if its blocks are thick enough.
std::optional<Choice> weighted_choice(const ProcessGridSearch& search,
                                      const std::vector<int>& cells, const Stencil& stencil,
                                      const Machine& machine) {
  if (!machine.has_equal_nodes()) return std::nullopt;
  const int node_size = machine.node_sizes().front();
  std::vector<double> weights;
  weights.reserve(cells.size());
  for (int axis = 0; axis < stencil.dimension(); ++axis)
    weights.push_back(1.0 * stencil.radius(axis) / cells[axis]);
  const std::vector<int> dims = weighted_dims(weights, std::vector{machine.nodes(), node_size});
  if (!search.fits(dims)) return std::nullopt;
  return Choice{search.rank_cost(dims), dims};
}

/// The grid with the least modelled time for a step, in cell updates; infinite if none fits.
Choice fastest(const std::vector<int>& cells, const Stencil& stencil,
               const std::vector<bool>& periodic, const Machine& machine, Objective objective,
               const std::vector<HaloLoad>& loads = {}) {
  const ProcessGridSearch search(cells, stencil, periodic, loads);
  std::vector<Choice> choices = search.choices(machine.ranks());
  const std::int64_t work_each = std::int64_t{machine.ranks()} * (stencil.size() + 16);
  choices.resize(
      std::min<std::size_t>(choices.size(), std::max<std::int64_t>(1, placing_work / work_each)));
  const auto weighted = weighted_choice(search, cells, stencil, machine);
  if (weighted && std::ranges::count(choices, *weighted) == 0) choices.push_back(*weighted);
  Choice best{HUGE_VAL, {}};
  for (Choice& choice : choices) {
    if (choice.cost >= best.cost) continue;
    choice.cost += search.network_cost(choice.dims, machine, objective);
    if (choice.cost < best.cost) best = choice;
  }
  return best;
}

}  // namespace

Decomposition decompose(const std::vector<int>& cells, const Stencil& stencil, int ranks,
                        const std::vector<bool>& periodic, const std::vector<int>& dims) {
  const Decomposition uncut(
      cells, CartesianNaming(std::vector<int>(std::max<std::size_t>(1, cells.size()), 1)));
  const std::string shape = format_extents(uncut.cells());
  const auto check_entries = [&](std::size_t entries, const char* what, const char* setting) {
    if (entries != cells.size()) {
      throw InputError(fmt::format("{} has {} axes, but the grid of {} cells has {}", what, entries,
                                   shape, cells.size()),
                       setting);
    }
  };
  check_entries(stencil.dimension(), "the stencil", "stencil");
  if (!periodic.empty()) check_entries(periodic.size(), "the list of periodic axes", "periodic");
  if (!dims.empty()) check_entries(dims.size(), "the process grid", "dims");
  if (ranks < 1 || ranks > max_ranks) {
    throw InputError(fmt::format("a grid takes 1 to {} ranks, not {}", max_ranks, ranks));
  }

  const ProcessGridSearch search(cells, stencil,
                                 periodic.empty() ? std::vector<bool>(cells.size()) : periodic);
  const std::vector<Choice> choices = search.choices(ranks);
  if (choices.empty()) {
    throw InputError(
        fmt::format("a grid of {} cells is too small for {} ranks, as each needs a "
                    "block as thick as the stencil reaches ({}); use {} ranks, or more "
                    "cells",
                    shape, ranks, stencil.radius(), search.most_ranks_below(ranks)),
        "cells");
  }
  if (dims.empty()) return {cells, CartesianNaming(choices.front().dims, periodic)};

  CartesianNaming naming(dims, periodic);
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("the process grid {} {}; {} would work", format_extents(dims), why,
                                 format_extents(choices.front().dims)),
                     "dims");
  };
  if (naming.size() != ranks) {
    refuse(fmt::format("needs {} ranks and the job has {}", naming.size(), ranks));
  }
  if (!search.fits(dims))
    refuse(fmt::format("cuts {} cells into blocks thinner than the stencil reaches", shape));
  return {cells, std::move(naming)};
}

Decomposition decompose(const std::vector<int>& cells, const Stencil& stencil,
                        const Machine& machine, const std::vector<bool>& periodic,
                        const std::vector<int>& dims, Objective objective,
                        const std::vector<HaloLoad>& loads) {
  Decomposition blocks = decompose(cells, stencil, machine.ranks(), periodic, dims);
  for (const HaloLoad& load : loads) {
    bool fits = load.stencil.dimension() == stencil.dimension() && load.bytes_per_cell >= 1;
    for (int axis = 0; fits && axis < stencil.dimension(); ++axis)
      fits = load.stencil.radius(axis) <= stencil.radius(axis);
    if (fits) continue;
    throw InputError(fmt::format("the exchange with the stencil '{}' needs 1 or more bytes a cell, "
                                 "the grid's axes, and no more reach than the grid's stencil",
                                 load.stencil.name()),
                     "exchanges");
  }
  if (!dims.empty() || (machine.nodes() == 1 && loads.empty())) return blocks;
  const std::vector<bool>& periods = blocks.naming().periods();
  return {cells, CartesianNaming(fastest(cells, stencil, periods, machine, objective, loads).dims,
                                 periods)};
}

std::optional<FewerRanks> advise_fewer_ranks(const Decomposition& blocks, const Stencil& stencil,
                                             const Machine& machine) {
  const std::vector<bool>& periodic = blocks.naming().periods();
  const ProcessGridSearch search(blocks.cells(), stencil, periodic);
  const double own_work = search.rank_cost(blocks.naming().dims());
  // Only the count that does best without the network is worth placing.
  int ranks = 0;
  double least = own_work;
  for (int fewer = machine.ranks() - 1; fewer >= std::max(1, machine.ranks() - most_idle_ranks);
       --fewer) {
    const std::vector<Choice> choices = search.choices(fewer);
    if (choices.empty() || choices.front().cost >= least) continue;
    least = choices.front().cost;
    ranks = fewer;
  }
  if (ranks == 0) return std::nullopt;

  std::vector<Location> kept;
  for (const int rank : machine.ranks_by_location().first(ranks))
    kept.push_back(machine.location(rank));
  const Choice choice =
      fastest(blocks.cells(), stencil, periodic, Machine(std::move(kept)), Objective::sum);
  const double speedup =
      (own_work + search.network_cost(blocks.naming().dims(), machine, Objective::sum)) /
      choice.cost;
  if (speedup < least_gain_from_idling) return std::nullopt;
  return FewerRanks{ranks, choice.dims, speedup};
}

std::string describe(const FewerRanks& advice) {
  return fmt::format(
      "by the model, {} ranks ({}) are {:.2f} times as fast; consider leaving the others idle",
      advice.ranks, format_extents(advice.dims), advice.speedup);
}

}  // namespace cartwright
