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
  std::vector<std::string> options;  ///< the first gives the sizes, if it has any
  int most_dimensions = 3;
  int fewest_ranks = 1;
  Benchmark (*make)(const Communicator& world, const Options& options) = nullptr;
  void (*run)(const Communicator& world, const Options& options) = nullptr;  ///< in place of `make`
};

/// All benchmarks. A new one is a file with a function like those below, and an entry in this list.
const std::vector<CatalogEntry>& catalog();

Benchmark pingpong_benchmark(const Communicator& world, const Options& options);
Benchmark neighbor_alltoall_benchmark(const Communicator& world, const Options& options);
Benchmark halo_benchmark(const Communicator& world, const Options& options);
Benchmark heat_benchmark(const Communicator& world, const Options& options);
Benchmark sparse_benchmark(const Communicator& world, const Options& options);
Benchmark group_benchmark(const Communicator& world, const Options& options);
std::vector<CatalogEntry> collective_entries();

/// Measures the network and saves its profile.
void run_plogp(const Communicator& world, const Options& options);

}  // namespace cartwright::bench
