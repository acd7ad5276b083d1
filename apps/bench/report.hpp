#pragma once

#include "bench/options.hpp"

namespace cartwright::bench {

struct VariantResult {
  std::string variant;
  double microseconds;  // NaN if a model cannot say
  bool is_right = true;
};

/// The results at one size.
struct TrialResult {
  std::string shape;
  std::int64_t bytes;
  std::vector<VariantResult> variants;
  std::string explanation = {};
};

/// Prints a table as it grows, or JSON at the end.
class Report {
 public:
  explicit Report(const Options& options) : options_(options) {}

  void begin(const std::string& title) const;
  void add(const TrialResult& result);
  void end() const;

 private:
  const Options& options_;
  std::vector<std::string> json_entries_;
};

}  // namespace cartwright::bench
