#include <cartwright/detail/plan_race.hpp>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

constexpr std::int64_t steps_between_heats = 128;  // at first
constexpr double clearly_faster = 0.93;

}  // namespace

PlanRace::PlanRace(std::size_t plans, std::int64_t head_start)
    : best_(plans, HUGE_VAL), next_heat_(head_start) {}

PlanRace::PlanRace(std::size_t plans, const Grid& grid)
    : PlanRace(plans, resources_of(grid).is_shared_cache_fast ? steps_between_heats : 0) {}

std::size_t PlanRace::leader() const {
  const auto fastest = std::ranges::min_element(best_);
  return *fastest < clearly_faster * best_.front() ? fastest - best_.begin() : 0;
}

void PlanRace::run(
    std::int64_t steps, std::span<const int> depths,
    const std::function<double(std::size_t plan, std::int64_t count, bool timed)>& take) {
  while (steps > 0) {
    const bool is_heat = best_.size() > 1 && steps_ >= next_heat_ && steps >= depths[next_];
    const std::int64_t wait = next_heat_ - steps_;
    // A call is cut for a heat only if much of it is left.
    const bool is_cut = best_.size() > 1 && wait > 0 && steps > wait + steps_between_heats;
    const std::int64_t count = is_heat  ? depths[next_]
                               : is_cut ? std::max<std::int64_t>(wait, depths[leader()])
                                        : steps;
    const double seconds = take(is_heat ? next_ : leader(), count, is_heat);
    steps -= count;
    steps_ += count;
    if (!is_heat) continue;
    best_[next_] = std::min(best_[next_], seconds / static_cast<double>(count));
    next_ = (next_ + 1) % best_.size();
    if (next_ == 0) next_heat_ = std::max(3 * steps_, steps_between_heats);
  }
}

void PlanRace::run(const Grid& grid, std::int64_t steps, std::span<const int> depths,
                   const std::function<void(std::size_t plan, std::int64_t count)>& take) {
  run(steps, depths, [&](std::size_t plan, std::int64_t count, bool timed) {
    if (timed) grid.comm().barrier();
    const double start = MPI_Wtime();
    take(plan, count);
    return timed ? grid.comm().allreduce(MPI_Wtime() - start, op::max) : 0;
  });
}

}  // namespace cartwright::detail
