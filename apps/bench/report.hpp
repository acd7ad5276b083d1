#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cartwright::bench {

struct VariantResult {
  std::string variant;
  double microseconds;
  bool is_right;
};

/// The results at one size.
struct TrialResult {
  std::string shape;
  std::int64_t bytes;
  std::vector<VariantResult> variants;
};

void print_table_head(const std::string& title);
void print_table_rows(const TrialResult& result);
void print_json(const std::string& benchmark, const std::vector<TrialResult>& results);

}  // namespace cartwright::bench
