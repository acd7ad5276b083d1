#include "bench/report.hpp"

#include "bench/catalog.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace cartwright::bench {
namespace {

template <class... Cells>
void print_row(const Cells&... cells) {
  const std::string row = fmt::format("{:>14}{:>13}  {:<12}{:>13}{:>10}  {}", cells...);
  fmt::print("{}\n", row.substr(0, row.find_last_not_of(' ') + 1));
}

void print_rows(const TrialResult& result) {
  const auto mpi = std::ranges::find(result.variants, "mpi", &VariantResult::variant);
  for (const VariantResult& each : result.variants) {
    const bool is_first = &each == &result.variants.front();
    const bool is_known = !std::isnan(each.microseconds);
    const bool has_ratio = is_known && mpi != result.variants.end() && mpi->microseconds > 0;
    print_row(is_first ? result.shape : "", is_first ? fmt::to_string(result.bytes) : "",
              each.variant, is_known ? fmt::format("{:.3f}", each.microseconds) : "-",
              has_ratio ? fmt::format("{:.3f}", each.microseconds / mpi->microseconds) : "-",
              !is_known       ? "too many messages to follow"
              : each.is_right ? ""
                              : "wrong data");
  }
  if (!result.explanation.empty()) fmt::print("{}\n", result.explanation);
  std::fflush(stdout);
}

}  // namespace

void Report::begin(const std::string& title) const {
  if (options_.json) return;
  fmt::print("{}: {}\n\n", options_.benchmark->name, title);
  print_row("shape", "bytes", "variant",
            options_.predicted_machine ? "predicted us" : "microseconds", "over mpi", "");
}

// The names and explanations are the program's own words, and need no escaping.
void Report::add(const TrialResult& result) {
  if (!options_.json) return print_rows(result);
  for (const VariantResult& each : result.variants) {
    json_entries_.push_back(fmt::format(
        R"({{"name": "{}", "variant": "{}", "bytes": {}, "microseconds": {}{}{}}})",
        options_.benchmark->name, each.variant, result.bytes,
        std::isnan(each.microseconds) ? "null" : fmt::format("{:.4f}", each.microseconds),
        options_.predicted_machine ? R"(, "predicted": true)" : "",
        each.variant == "auto" && !result.explanation.empty()
            ? fmt::format(R"(, "explanation": "{}")", result.explanation)
            : ""));
  }
}

void Report::end() const {
  if (options_.json) fmt::print("[{}]\n", fmt::join(json_entries_, ",\n "));
}

}  // namespace cartwright::bench
