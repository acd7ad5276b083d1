#include <cartwright/driver/report.hpp>

#include <cartwright/error.hpp>
#include <cartwright/version.hpp>

#include "run/transcript.hpp"

#include <fmt/format.h>
#include <Kokkos_Core.hpp>
#include <nlohmann/json.hpp>

#include <cstdio>
#include <ranges>
#include <set>

namespace cartwright::driver {

std::string Measurement::label() const {
  return (group.empty() ? "" : group + '.' + name + '.') + quantity +
         (axis ? fmt::format(".{}", "xyz"[*axis]) : "");
}

// fmt::print would throw where std::fputs only fails.
void print_warning(const std::string& text) {
  transcript().warnings.push_back(text);
  std::fputs(fmt::format("warning: {}\n", text).c_str(), stderr);
}

void Console::line(const std::string& topic, const std::string& text) const {
  if (is_first_rank_) transcript().lines.push_back({topic, text});
  if (!speaks()) return;
  std::fputs(fmt::format("{:<9} {}\n", topic, text).c_str(), stdout);
  std::fflush(stdout);
}

void Console::warn(const std::string& text) const {
  if (is_first_rank_) print_warning(text);
}

double Summary::mlups(const Grid& grid) const {
  const double updates = static_cast<double>(grid.domain().size()) * static_cast<double>(steps());
  return solve_seconds > 0 ? 1e-6 * updates / solve_seconds : 0;
}

void Summary::check_labels(const Grid& grid) const {
  const auto own = nlohmann::json::parse(Summary{}.json(grid));
  std::set<std::string> labels{"step"};
  for (const Measurement& each : measurements) {
    const std::string first =
        each.group.empty() ? each.quantity : each.group.substr(0, each.group.find('.'));
    if (labels.insert(each.label()).second && (each.group == "probes" || !own.contains(first)))
      continue;
    throw Error(fmt::format("the program's result '{}' needs another name, as this one is taken",
                            each.label()));
  }
}

std::string Summary::json(const Grid& grid) const {
  using Json = nlohmann::ordered_json;
  const Placement& placement = *grid.comm().placement();
  Json root{{"version", version()},
            {"steps", moment.step},
            {"time", moment.time},
            {"first_step", first_step},
            {"finished", !stopped_by},
            {"stopped_by", stopped_by ? Json(*stopped_by) : Json()},
            {"converged", converged},
            {"iterations", iterations},
            {"residual", residual ? Json(*residual) : Json()},
            {"cells", grid.domain().size()},
            {"ranks", grid.comm().size()},
            {"threads", Kokkos::DefaultHostExecutionSpace().concurrency()},
            {"mlups", mlups(grid)},
            {"seconds",
             {{"setup", setup_seconds},
              {"solve", solve_seconds},
              {"output", output_seconds},
              {"total", total_seconds()}}},
            {"mapping",
             {{"method", placement.method},
              {"dims", grid.decomposition().naming().dims()},
              {"cuts", grid.decomposition().cuts()},
              {"imbalance", grid.imbalance()},
              {"j_sum", placement.cost.j_sum},
              {"j_max", placement.cost.j_max}}}};
  for (const Measurement& each : set_up) root[each.group][each.quantity] = each.value;
  for (const std::string& group : groups) root[group] = Json::object();
  for (const Measurement& each : measurements) {
    Json* parent = &root;
    for (const auto part : std::views::split(each.group, '.'))
      parent = &(*parent)[std::string(part.begin(), part.end())];
    Json& entry = (each.group.empty() ? root : (*parent)[each.name])[each.quantity];
    (each.axis ? entry[*each.axis] : entry) = each.value;
  }
  return root.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cartwright::driver
