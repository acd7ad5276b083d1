#pragma once

#include <cartwright/comm/communicator.hpp>

#include "bench/benchmark.hpp"
#include "bench/options.hpp"

namespace cartwright::bench {

/// What the command line needs to know of a benchmark.
struct CatalogEntry {
  std::string name;
  std::string summary;
  std::vector<std::string> variants;
  std::string size_option = "--bytes";
  std::vector<std::string> other_options = {};
  int most_dimensions = 3;
  int fewest_ranks = 1;
  std::unique_ptr<Benchmark> (*make)(const Communicator& world, const Options& options) = nullptr;
  void (*run)(const Communicator& world, const Options& options) = nullptr;  ///< in place of `make`

  [[nodiscard]] std::vector<std::string> options() const;
};

/// All benchmarks. A new one is a file with a function like those below, and a line in this list.
const std::vector<CatalogEntry>& catalog();

CatalogEntry pingpong_entry();
std::vector<CatalogEntry> collective_entries();
CatalogEntry neighbor_alltoall_entry();
CatalogEntry halo_entry();
CatalogEntry heat_entry();
CatalogEntry sparse_entry();
CatalogEntry group_entry();
CatalogEntry plogp_entry();

/// Makes a benchmark of the given class, for `CatalogEntry::make`.
template <class Kind>
std::unique_ptr<Benchmark> construct(const Communicator& world, const Options& options) {
  return std::make_unique<Kind>(world, options);
}

}  // namespace cartwright::bench
