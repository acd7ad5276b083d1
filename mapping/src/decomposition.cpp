#include <cartwright/mapping/decomposition.hpp>

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>
#include <cartwright/mapping/machine.hpp>

#include "halo_shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

namespace cartwright {
namespace {

// Keeps every count of bytes inside 64 bits.
constexpr double most_cells = 0x1p50;

// What a halo cell costs, in cell updates. Across x it is strided: each cell takes a cache line of
// its own to pack, to unpack and to update.
constexpr double halo_cell_cost = 2;
constexpr double strided_halo_cell_cost = 6;

void check_cells(const std::vector<int>& cells) {
  const bool in_range = std::ranges::all_of(
      cells, [](int extent) { return extent >= 1 && extent <= max_cells_per_axis; });
  if (cells.empty() || !in_range ||
      std::accumulate(cells.begin(), cells.end(), 1.0, std::multiplies{}) > most_cells) {
    throw InputError(fmt::format("a grid of {} cells is out of range; an axis takes 1 to {} cells "
                                 "and the grid {:.3g}",
                                 detail::format_extents(cells), max_cells_per_axis, most_cells),
                     "cells");
  }
}

class ProcessGridSearch {
 public:
  ProcessGridSearch(const std::vector<int>& cells, const Stencil& stencil,
                    std::vector<bool> periodic)
      : cells_(cells), periodic_(std::move(periodic)), halo_(stencil) {
    for (int axis = 0; axis < stencil.dimension(); ++axis) {
      most_blocks_.push_back(std::max(1, cells[axis] / std::max(1, stencil.radius(axis))));
    }
  }

  [[nodiscard]] int most_blocks(std::size_t axis) const { return most_blocks_[axis]; }

  std::optional<std::vector<int>> best(int ranks) {
    best_.reset();
    dims_.assign(cells_.size(), 1);
    factor(0, ranks);
    return best_;
  }

  int most_ranks_below(int ranks) {
    const double capacity =
        std::accumulate(most_blocks_.begin(), most_blocks_.end(), 1.0, std::multiplies{});
    auto fewer = static_cast<int>(std::min<double>(capacity, ranks - 1));
    while (!best(fewer)) --fewer;
    return fewer;
  }

 private:
  void factor(std::size_t axis, int ranks) {
    const auto take = [&](int blocks) {
      if (blocks > most_blocks_[axis]) return;
      dims_[axis] = blocks;
      factor(axis + 1, ranks / blocks);
    };
    if (axis == dims_.size()) {
      consider();
    } else if (axis + 1 == dims_.size()) {
      take(ranks);
    } else {
      for (int divisor = 1; divisor <= ranks / divisor; ++divisor) {
        if (ranks % divisor != 0) continue;
        take(divisor);
        if (divisor != ranks / divisor) take(ranks / divisor);
      }
    }
  }

  /// Ties go to the grid that cuts the earlier axes less.
  void consider() {
    const double cost = rank_cost();
    if (!best_ || cost < best_cost_ || (cost == best_cost_ && dims_ < *best_)) {
      best_ = dims_;
      best_cost_ = cost;
    }
  }

  /// The work of the largest block, with the halo that a block has on average.
  [[nodiscard]] double rank_cost() const {
    std::vector<int> extents(cells_.size());
    double cost = 1;
    for (std::size_t axis = 0; axis < cells_.size(); ++axis) {
      extents[axis] = (cells_[axis] + dims_[axis] - 1) / dims_[axis];
      cost *= extents[axis];
    }
    for (std::size_t i = 0; i < halo_.directions().size(); ++i) {
      const Offset& direction = halo_.directions()[i];
      double with_neighbor = 1;
      bool remote = false;
      for (std::size_t axis = 0; axis < cells_.size(); ++axis) {
        if (direction[axis] == 0) continue;
        if (!periodic_[axis]) with_neighbor *= (dims_[axis] - 1.0) / dims_[axis];
        remote = remote || dims_[axis] > 1;
      }
      if (!remote) continue;
      cost += with_neighbor * static_cast<double>(halo_.cells(i, extents)) *
              (direction[0] != 0 ? strided_halo_cell_cost : halo_cell_cost);
    }
    return cost;
  }

  std::vector<int> cells_;
  std::vector<bool> periodic_;
  detail::HaloShape halo_;
  std::vector<int> most_blocks_;
  std::vector<int> dims_;
  std::optional<std::vector<int>> best_;
  double best_cost_ = 0;
};

}  // namespace

Decomposition::Decomposition(std::vector<int> cells, CartesianNaming naming)
    : cells_(std::move(cells)), naming_(std::move(naming)) {
  check_cells(cells_);
  if (!std::ranges::equal(cells_, naming_.dims(), std::greater_equal{})) {
    throw InputError(
        fmt::format("the process grid {} does not fit {} cells; it needs as many axes "
                    "and at least one cell a rank",
                    detail::format_extents(naming_.dims()), detail::format_extents(cells_)),
        "dims");
  }
}

std::int64_t Decomposition::cell_count() const {
  return std::accumulate(cells_.begin(), cells_.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t Decomposition::block_begin(int axis, int coord) const {
  const int blocks = naming_.dims().at(axis);
  const int wrapped = (coord % blocks + blocks) % blocks;
  const std::int64_t laps = (coord - wrapped) / blocks;
  return laps * cells_[axis] + std::int64_t{wrapped} * thinnest(axis) +
         std::min(wrapped, cells_[axis] % blocks);
}

int Decomposition::block_extent(int axis, int coord) const {
  return static_cast<int>(block_begin(axis, coord + 1) - block_begin(axis, coord));
}

Decomposition decompose(const std::vector<int>& cells, const Stencil& stencil, int ranks,
                        const std::vector<bool>& periodic, const std::vector<int>& dims) {
  check_cells(cells);
  const std::string shape = detail::format_extents(cells);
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

  ProcessGridSearch search(cells, stencil,
                           periodic.empty() ? std::vector<bool>(cells.size()) : periodic);
  const auto chosen = search.best(ranks);
  if (!chosen) {
    throw InputError(
        fmt::format("a grid of {} cells is too small for {} ranks, as each needs a "
                    "block as thick as the stencil reaches ({}); use {} ranks, or more "
                    "cells",
                    shape, ranks, stencil.radius(), search.most_ranks_below(ranks)),
        "cells");
  }
  if (dims.empty()) return {cells, CartesianNaming(*chosen, periodic)};

  CartesianNaming naming(dims, periodic);
  const auto refuse = [&](const std::string& why) {
    throw InputError(
        fmt::format("the process grid {} {}; {} would work", detail::format_extents(dims), why,
                    detail::format_extents(*chosen)),
        "dims");
  };
  if (naming.size() != ranks) {
    refuse(fmt::format("needs {} ranks and the job has {}", naming.size(), ranks));
  }
  for (std::size_t axis = 0; axis < cells.size(); ++axis) {
    if (dims[axis] > search.most_blocks(axis)) {
      refuse(fmt::format("cuts {} cells into blocks thinner than the stencil reaches", shape));
    }
  }
  return {cells, std::move(naming)};
}

}  // namespace cartwright
