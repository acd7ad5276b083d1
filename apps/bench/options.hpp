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
  std::string stencil = "moore";
  std::string periodic = "all";
  bool strided = false;
  bool json = false;
};

/// Nothing if the user only asked for help or the version, which it prints if it `speaks`.
std::optional<Options> parse_options(int argc, char** argv, bool speaks);

}  // namespace cartwright::bench
