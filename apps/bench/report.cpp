#include "bench/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace cartwright::bench {
namespace {

template <class... Cells>
void print_row(const Cells&... cells) {
  const std::string row = fmt::format("{:>14}{:>13}  {:<12}{:>13}{:>10}  {}", cells...);
  fmt::print("{}\n", row.substr(0, row.find_last_not_of(' ') + 1));
}

}  // namespace

void print_table_head(const std::string& title) {
  fmt::print("{}\n\n", title);
  print_row("shape", "bytes", "variant", "microseconds", "over mpi", "");
}

void print_table_rows(const TrialResult& result) {
  const auto mpi = std::ranges::find(result.variants, "mpi", &VariantResult::variant);
  for (const VariantResult& each : result.variants) {
    const bool is_first = &each == &result.variants.front();
    const bool has_ratio = mpi != result.variants.end() && mpi->microseconds > 0;
    print_row(is_first ? result.shape : "", is_first ? fmt::to_string(result.bytes) : "",
              each.variant, fmt::format("{:.3f}", each.microseconds),
              has_ratio ? fmt::format("{:.3f}", each.microseconds / mpi->microseconds) : "-",
              each.is_right ? "" : "wrong data");
  }
  std::fflush(stdout);
}

void print_json(const std::string& benchmark, const std::vector<TrialResult>& results) {
  std::vector<std::string> entries;
  for (const TrialResult& result : results) {
    for (const VariantResult& each : result.variants) {
      // The names come from the catalog and need no escaping.
      entries.push_back(
          fmt::format(R"({{"name": "{}", "variant": "{}", "bytes": {}, "microseconds": {:.4f}}})",
                      benchmark, each.variant, result.bytes, each.microseconds));
    }
  }
  fmt::print("[{}]\n", fmt::join(entries, ",\n "));
}

}  // namespace cartwright::bench
