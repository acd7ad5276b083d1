#include "bench/device/run.hpp"

#include <cartwright/detail/backend.hpp>
#include <cartwright/error.hpp>
#include <cartwright/grid/memory.hpp>
#include <cartwright/text.hpp>

#include "bench/device/speed.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace cartwright::bench {
namespace {

constexpr int usual_copied_side = 512;
constexpr int largest_side = 2048;

struct CheckResult {
  const DeviceCheck& check;
  int side;
  double error;
  double updates_per_second;

  [[nodiscard]] bool is_right() const { return error <= check.tolerance; }
  [[nodiscard]] double bytes_per_second() const {
    return updates_per_second * check.bytes_per_update;
  }
};

/// Of a rank's block.
int side_for(const Options& options, int usual) {
  if (options.sizes.empty()) return detail::on_gpu ? usual : usual / 2;
  const std::int64_t side = options.sizes.front();
  if (options.sizes.size() > 1 || side < least_checked_side || side > largest_side) {
    throw InputError(fmt::format("--cells {}: device takes one size, from {} to {}",
                                 fmt::join(options.sizes, ", "), least_checked_side, largest_side));
  }
  return static_cast<int>(side);
}

/// Fields make that check themselves.
void require_room_to_copy(const Communicator& world, int side) {
  const double needed = 2.0 * sizeof(double) * std::pow(side, 3) * world.ranks_on_node();
  world.fail_together([&] {
    if (detail::has_device_memory || needed <= available_memory()) return;
    throw InputError(
        fmt::format("{} cells a side need {} on a node that has {} free; give fewer --cells", side,
                    format_bytes(needed), format_bytes(available_memory())));
  });
}

CheckResult run_check(const Communicator& world, const Options& options, const DeviceCheck& check) {
  const auto side =
      static_cast<int>(std::lround(side_for(options, check.usual_side) * std::cbrt(world.size())));
  const SolvedProblem solved = check.solve(world, side);
  return {check, side, solved.error,
          std::pow(side, 3) * best_rate(world, solved.go_on, options.repeats)};
}

template <class... Cells>
void print_line(const Cells&... cells) {
  fmt::print("{:<12}{:>8}{:>10}{:>10}{:>8}{:>11}{:>9}{:>14}\n", cells...);
  std::fflush(stdout);
}

void print_heading(const Communicator& world, double bandwidth) {
  fmt::print("device: {} on {} rank{}; the memory copies {:.1f} GB/s\n\n",
             detail::ExecutionSpace::name(), world.size(), world.size() == 1 ? "" : "s",
             1e-9 * bandwidth);
  print_line("variant", "cells", "error", "allowed", "result", "MLUP/s", "GB/s", "of the memory");
}

void print_result(const CheckResult& result, double bandwidth) {
  const double moved = result.bytes_per_second();
  print_line(result.check.name, fmt::format("{}^3", result.side),
             fmt::format("{:.1e}", result.error), fmt::format("{:.0e}", result.check.tolerance),
             result.is_right() ? "right" : "WRONG",
             fmt::format("{:.1f}", 1e-6 * result.updates_per_second),
             moved > 0 ? fmt::format("{:.1f}", 1e-9 * moved) : "-",
             moved > 0 ? fmt::format("{:.0f}%", 100 * moved / bandwidth) : "-");
}

std::string json_of(const CheckResult& result, double bandwidth) {
  const auto number = [](double value, bool is_known) {
    return is_known ? fmt::format("{:.6g}", value) : "null";
  };
  return fmt::format(
      R"({{"name": "device", "variant": "{}", "cells": {}, "error": {}, "allowed": {}, "right": {}, )"
      R"("mlups": {:.6g}, "gbs": {}, "memory_gbs": {:.6g}}})",
      result.check.name, result.side, number(result.error, std::isfinite(result.error)),
      result.check.tolerance, result.is_right(), 1e-6 * result.updates_per_second,
      number(1e-9 * result.bytes_per_second(), result.check.bytes_per_update > 0),
      1e-9 * bandwidth);
}

}  // namespace

void run_checks(const Communicator& world, const Options& options,
                const std::vector<DeviceCheck>& checks) {
  const bool prints_table = world.rank() == 0 && !options.json;
  const int copied_side = side_for(options, usual_copied_side);
  require_room_to_copy(world, copied_side);
  const double bandwidth = copy_bandwidth(world, copied_side, options.repeats);
  if (prints_table) print_heading(world, bandwidth);

  std::vector<std::string> entries;
  std::vector<std::string> wrong;
  for (const DeviceCheck& check : checks) {
    if (std::ranges::find(options.variants, check.name) == options.variants.end()) continue;
    const CheckResult result = run_check(world, options, check);
    if (prints_table) print_result(result, bandwidth);
    entries.push_back(json_of(result, bandwidth));
    if (!result.is_right()) wrong.push_back(check.name);
  }
  if (world.rank() == 0 && options.json) fmt::print("[{}]\n", fmt::join(entries, ",\n "));
  if (wrong.empty()) return;
  throw Error(fmt::format("wrong results from {} on the back end {}; do not use this build",
                          fmt::join(wrong, ", "), detail::ExecutionSpace::name()));
}

}  // namespace cartwright::bench
