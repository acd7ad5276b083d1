#pragma once

#include <cartwright/grid/grid.hpp>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace cartwright::detail {

/// What the least endowed rank of a grid has, so that all ranks plan alike.
struct Resources {
  int threads;
  std::int64_t core_cache;    // bytes
  std::int64_t shared_cache;  // a rank's share of the last level
  bool is_shared_cache_fast;  // known to be; on some CPUs it is hardly faster than memory
};

const Resources& resources_of(const Grid& grid);

/// From cell 0 on.
Box largest_block(const Grid& grid);

/// Whether a pass over `block` finds nothing in the caches of the pass before.
bool outgrows_caches(const Grid& grid, const Box& block, std::int64_t bytes_per_cell);

/// Chooses among plans that give the same bits, by timing the steps that are taken anyway. Noise
/// only ever adds time, so each plan counts with its best. The heats are repeated ever more rarely,
/// and the first plan is kept unless another is clearly faster.
class PlanRace {
 public:
  /// The first heat comes after `head_start` steps by the first plan.
  PlanRace(std::size_t plans, std::int64_t head_start);
  PlanRace(std::size_t plans, const Grid& grid);

  /// Takes `steps` by calls of `take(plan, count)`, which returns the seconds that they took on the
  /// slowest rank if it is asked to. A plan is timed on as many steps as its entry of `depths`.
  void run(std::int64_t steps, std::span<const int> depths,
           const std::function<double(std::size_t plan, std::int64_t count, bool timed)>& take);

  /// The same by the clock. Collective.
  void run(const Grid& grid, std::int64_t steps, std::span<const int> depths,
           const std::function<void(std::size_t plan, std::int64_t count)>& take);

  [[nodiscard]] std::size_t leader() const;

 private:
  std::vector<double> best_;  // seconds a step
  std::size_t next_ = 0;      // to be timed
  std::int64_t steps_ = 0;
  std::int64_t next_heat_;
};

}  // namespace cartwright::detail
