#include "common/report.hpp"

#include <cartwright/text.hpp>
#include <cartwright/error.hpp>
#include <cartwright/version.hpp>

#include "common/progress.hpp"

#include <fmt/format.h>
#include <Kokkos_Core.hpp>
#include <nlohmann/json.hpp>

#include <cstdio>

namespace cartwright::app {
namespace {

int threads() { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

std::string counted(int count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

// fmt::print would throw where std::fputs only fails.
void print_warning(const std::string& text) {
  std::fputs(fmt::format("warning: {}\n", text).c_str(), stderr);
}

void Console::line(const std::string& topic, const std::string& text) const {
  if (!speaks()) return;
  std::fputs(fmt::format("{:<9} {}\n", topic, text).c_str(), stdout);
  std::fflush(stdout);
}

void Console::warn(const std::string& text) const {
  if (is_first_rank_) print_warning(text);
}

void Console::describe(const Grid& grid, double bytes_per_rank) const {
  const Decomposition& blocks = grid.decomposition();
  const int ranks = grid.comm().size();
  line("grid",
       fmt::format("{} cells ({}) on {} ({}), {} each", blocks.cell_count(),
                   format_extents(blocks.cells()), counted(ranks, "rank"),
                   format_extents(blocks.naming().dims()), counted(threads(), "thread")));
  line("mapping", cartwright::describe(*grid.comm().placement(), /*in_bytes=*/true));
  if (const auto advice =
          speaks() ? advise_fewer_ranks(blocks, grid.stencil(), grid.machine()) : std::nullopt) {
    line("advice", cartwright::describe(*advice));
  }
  line("memory",
       fmt::format("{} for fields, {} a rank", format_bytes(bytes_per_rank * ranks),
                   format_bytes(bytes_per_rank)));
}

bool fits_in_memory(const Grid& grid, double bytes_per_rank, bool only_checks,
                    const Console& console, const std::function<void()>& describe) {
  try {
    grid.require_memory(bytes_per_rank, "this case");
    return true;
  } catch (const InputError& error) {
    if (!only_checks) throw;
    describe();
    console.warn(fmt::format("the values in the cells were not checked, as {}", error.what()));
    return false;
  }
}

void timed(double& seconds, const std::function<void()>& work) {
  const Stopwatch clock;
  try {
    work();
  } catch (...) {
    seconds += clock.seconds();  // a signal may end it between two steps
    throw;
  }
  Kokkos::fence();
  seconds += clock.seconds();
}

double Summary::mlups(const Grid& grid) const {
  const double updates = static_cast<double>(grid.domain().size()) * static_cast<double>(steps());
  return solve_seconds > 0 ? 1e-6 * updates / solve_seconds : 0;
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
            {"threads", threads()},
            {"mlups", mlups(grid)},
            {"seconds",
             {{"setup", setup_seconds},
              {"solve", solve_seconds},
              {"output", output_seconds},
              {"total", setup_seconds + solve_seconds + output_seconds}}},
            {"mapping",
             {{"method", placement.method},
              {"dims", grid.decomposition().naming().dims()},
              {"j_sum", placement.cost.j_sum},
              {"j_max", placement.cost.j_max}}}};
  for (const Measurement& each : lattice) root["lattice"][each.quantity] = each.value;
  for (const std::string& group : groups) root[group] = Json::object();
  for (const Measurement& each : measurements) {
    Json& entry = (each.group.empty() ? root : root[each.group][each.name])[each.quantity];
    (each.axis ? entry[*each.axis] : entry) = each.value;
  }
  return root.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

bool begins_a_summary(std::string_view text) {
  const auto has = [&](std::string_view key) { return text.find(key) != std::string_view::npos; };
  return text.starts_with("{\n  \"version\": ") && has("\"first_step\": ") && has("\"j_sum\": ");
}

}  // namespace cartwright::app
