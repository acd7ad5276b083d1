#include <cartwright/mapping/placement.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright {
namespace {

/// `unit` follows the first amount, and `baseline` is what the blocked placement is called.
std::string describe_saving(const Placement& placement, bool in_bytes, std::string_view unit,
                            std::string_view baseline) {
  const int nodes = std::ranges::max(placement.node_of) + 1;
  if (nodes == 1) return placement.method + " on 1 node, so nothing crosses the network";
  const auto amount = [&](std::int64_t weight) {
    return in_bytes ? format_bytes(static_cast<double>(weight)) : std::to_string(weight);
  };
  const auto saving = [&](std::int64_t ours, std::int64_t blocked) {
    if (ours == blocked) return fmt::format("the same as {}", baseline);
    if (blocked == 0) return fmt::format("where {} has none", baseline);
    const double change =
        100.0 * static_cast<double>(ours - blocked) / static_cast<double>(blocked);
    const std::string percent = std::abs(change) < 1 ? "under 1"
                                : change < -99 && ours > 0
                                    ? "over 99"
                                    : fmt::format("{:.0f}", std::abs(change));
    return fmt::format("{}% {} than {}", percent, change < 0 ? "less" : "more", baseline);
  };
  std::string text = fmt::format("{} on {} nodes: {} {} between nodes, {}", placement.method, nodes,
                                 amount(placement.cost.j_sum), unit,
                                 saving(placement.cost.j_sum, placement.blocked_cost.j_sum));
  if (placement.cost.j_site + placement.blocked_cost.j_site > 0) {
    text += fmt::format("; {} between sites, {}", amount(placement.cost.j_site),
                        saving(placement.cost.j_site, placement.blocked_cost.j_site));
  }
  return text;
}

}  // namespace

std::string describe(const Placement& placement, bool in_bytes) {
  return describe_saving(placement, in_bytes, in_bytes ? "an exchange" : "edges", "blocked");
}

std::string describe_recorded(const Placement& placement) {
  return describe_saving(placement, /*in_bytes=*/true, "of the record", "the launch order");
}

std::string_view name_of(Objective objective) {
  return objective == Objective::sum ? "sum" : objective == Objective::max ? "max" : "time";
}

Objective objective_named(std::string_view name) {
  for (const Objective objective : {Objective::time, Objective::sum, Objective::max}) {
    if (lowercase(trim(name)) == name_of(objective)) return objective;
  }
  throw InputError(fmt::format("unknown objective '{}'; the choices are max, sum, time", name));
}

}  // namespace cartwright
