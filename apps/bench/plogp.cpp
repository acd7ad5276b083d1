// Measures the network and saves its profile.

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/mapping/mpi.hpp>

#include "bench/catalog.hpp"
#include "bench/measure.hpp"
#include "bench/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

namespace cartwright::bench {
namespace {

/// Before the measurement, which may take minutes.
void check_output(const std::filesystem::path& path) {
  if (!path.has_filename()) throw InputError("--output needs the name of a file");
  std::error_code unknown;
  if (std::filesystem::exists(path, unknown)) {
    const std::string text = read_profile_text(path);
    if (!text.empty() && !text.starts_with(profile_signature)) {
      throw InputError(
          fmt::format("--output {}: this file is no profile, and would be lost; "
                      "give another name",
                      path.string()));
    }
  }
  const std::filesystem::path trial = partial_path(path);
  try {
    replace_file(trial, "");
  } catch (const Error&) {
    throw InputError(fmt::format(
        "--output {}: cannot write there; name a file in a folder of yours", path.string()));
  }
  std::filesystem::remove(trial);
}

void print_sites(const NetworkProfile& profile, bool were_found) {
  std::map<int, std::set<int>> sites;
  for (const Location& location : profile.locations) sites[location.site].insert(location.node);
  fmt::print("plogp: {} ranks in {} site{}, {}\n", profile.locations.size(), sites.size(),
             sites.size() == 1 ? "" : "s", were_found ? "by the measurements" : "as declared");
  for (const auto& [site, nodes] : sites)
    fmt::print("  site {}: node{} {}\n", site, nodes.size() == 1 ? "" : "s", fmt::join(nodes, " "));
}

void print_levels(const NetworkProfile& profile) {
  for (std::size_t i = 0; i < all_link_levels.size(); ++i) {
    if (!profile.measured[i]) continue;
    const PLogP& level = *profile.measured[i];
    fmt::print("\nlevel {}: L = {:.3e} s, {:.1f} Mbit/s\n{:>10}{:>12}{:>12}{:>12}\n",
               name_of(all_link_levels[i]), level.latency, 8e-6 / level.seconds_per_byte(), "bytes",
               "os, s", "or, s", "g, s");
    for (const auto& [bytes, sending, receiving, gap] : level.samples)
      fmt::print("{:10.0f}{:12.3e}{:12.3e}{:12.3e}\n", bytes, sending, receiving, gap);
  }
  for (const auto& [first, second, latency, rate] : profile.links) {
    fmt::print("\nthe link between sites {} and {} differs: L = {:.3e} s, {:.1f} Mbit/s\n", first,
               second, latency, 8e-6 * rate);
  }
}

void print_json(const Options& options, const NetworkProfile& profile) {
  Report report(options);
  for (std::size_t i = 0; i < all_link_levels.size(); ++i) {
    if (!profile.measured[i]) continue;
    const auto result = [&](const char* parameter, double seconds) {
      return VariantResult{fmt::format("{}.{}", name_of(all_link_levels[i]), parameter),
                           1e6 * seconds};
    };
    report.add({"", 0, {result("L", profile.measured[i]->latency)}});
    for (const auto& [bytes, sending, receiving, gap] : profile.measured[i]->samples) {
      report.add({"",
                  static_cast<std::int64_t>(bytes),
                  {result("os", sending), result("or", receiving), result("g", gap)}});
    }
  }
  report.end();
}

}  // namespace

void run_plogp(const Communicator& world, const Options& options) {
  if (options.repeats) throw InputError("--repeat does not apply to plogp, which takes --output");
  world.fail_together([&] {
    if (world.rank() == 0) check_output(options.output);
  });
  const bool finds_sites = !has_declared_sites(world.handle());
  const NetworkProfile profile = measure_network(world);
  world.fail_together([&] {
    if (world.rank() != 0) return;
    replace_file(options.output, text_of(profile));
    if (options.json) return print_json(options, profile);
    print_sites(profile, finds_sites);
    print_levels(profile);
    fmt::print("\nTo use it, set CARTWRIGHT_PROFILE to {}\n",
               std::filesystem::absolute(options.output).string());
  });
}

}  // namespace cartwright::bench
