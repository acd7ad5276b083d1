#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cartwright::bench {

struct CatalogEntry;

/// What the command line of cartwright-bench asks for.
struct Options {
  const CatalogEntry* benchmark = nullptr;
  std::vector<std::string> variants;
  std::vector<std::int64_t> sizes;  ///< empty for the benchmark's own
  std::optional<int> repeats;
  std::optional<int> dimension;
  std::optional<int> partners;
  std::string stencil = "moore";
  std::string periodic = "all";
  bool strided = false;
  bool json = false;
  int root = 0;
  std::string dims;
  bool explains = false;
  std::string output = "cartwright.profile";

  std::optional<std::string> predicted_machine;
  std::string profile;
  std::string model = "plogp";
  std::optional<double> startup;
  std::optional<double> seconds_per_byte;
};

/// A prediction is not about this job, and a measurement replaces its profile. Returns what
/// CARTWRIGHT_PROFILE was.
std::string hide_foreign_variables(int argc, char** argv);

/// Nothing if the user only asked for help or the version, which it prints if it `speaks`.
std::optional<Options> parse_options(int argc, char** argv, bool speaks,
                                     const std::string& profile);

}  // namespace cartwright::bench
