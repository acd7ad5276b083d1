#include <cartwright/comm/environment.hpp>
#include <cartwright/error.hpp>
#include <cartwright/grid/memory.hpp>
#include <cartwright/text.hpp>

#include "bench/catalog.hpp"
#include "bench/prediction.hpp"
#include "bench/report.hpp"
#include "bench/timing.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace cartwright::bench {
namespace {

/// Makes one call on fresh data, and returns the number of ranks on which the result is wrong.
int count_wrong_ranks(MPI_Comm comm, const Variant& variant) {
  static int stamp = 0;
  variant.payload->prepare(++stamp);
  variant.run(1);
  int wrong = variant.payload->is_right(stamp) ? 0 : 1;
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, comm);
  return wrong;
}

TrialResult measure(const Communicator& world, const Options& options, const Trial& trial) {
  TrialResult result{trial.shape, trial.bytes, {}};
  std::vector<Variant> variants;
  for (const std::string& name : options.variants) {
    variants.push_back(trial.make_variant(name));
    result.variants.push_back({.variant = name, .microseconds = 0});
  }
  const auto check_all = [&] {
    for (std::size_t i = 0; i < variants.size(); ++i) {
      const int wrong = count_wrong_ranks(world.handle(), variants[i]);
      if (wrong == 0 || !result.variants[i].is_right) continue;
      result.variants[i].is_right = false;
      const std::string finding =
          fmt::format("variant '{}' gave wrong data on {} of {} ranks at {} bytes",
                      options.variants[i], wrong, world.size(), trial.bytes);
      if (variants[i].known_fault.empty()) throw Error(finding);
      if (world.rank() == 0) {
        fmt::print(stderr, "cartwright-bench: warning: {}; {}\n", finding, variants[i].known_fault);
      }
    }
  };

  check_all();
  const std::vector<double> seconds =
      time_variants(world.handle(), variants, trial.bytes, options.repeats);
  check_all();  // a later call can go wrong where the first did not, as by reusing old data
  for (std::size_t i = 0; i < variants.size(); ++i) {
    result.variants[i].microseconds = 1e6 * seconds[i] / trial.trips;
  }
  return result;
}

/// Throws an InputError if some node has no room for the benchmark at `size`. Collective.
void require_memory(const Communicator& world, const Benchmark& benchmark,
                    const std::string& size_option, std::int64_t size) {
  const int ranks = world.ranks_on_node();
  world.fail_together([&] {
    const double available = available_memory();
    const auto needed = [&](std::int64_t at) { return ranks * benchmark.memory(at); };
    if (needed(size) <= available) return;
    std::int64_t fitting = 1;
    while (needed(2 * fitting) <= available) fitting *= 2;
    throw InputError(fmt::format("{0} {1} needs {2} on a node that has {3} free; {0} {4} would fit",
                                 size_option, size, format_bytes(needed(size)),
                                 format_bytes(available), fitting));
  });
}

void time_benchmark(const Communicator& world, const Options& options) {
  const CatalogEntry& entry = *options.benchmark;
  const Benchmark benchmark = entry.make(world, options);
  const std::vector<std::int64_t> sizes =
      options.sizes.empty() ? benchmark.default_sizes : options.sizes;
  for (const std::int64_t size : sizes) {
    require_memory(world, benchmark, entry.options.front(), size);
    benchmark.check_size(size);
  }

  pass_first_checks(world);
  Report report(options);
  if (world.rank() == 0) report.begin(benchmark.title);
  for (const std::int64_t size : sizes) {
    TrialResult result = measure(world, options, benchmark.set_up(size));
    if (options.explains) result.explanation = benchmark.explain(size);
    if (world.rank() == 0) report.add(result);
  }
  if (world.rank() == 0) report.end();
}

void run(const Communicator& world, const Options& options) {
  const CatalogEntry& entry = *options.benchmark;
  if (world.size() < entry.fewest_ranks) {
    throw InputError(
        fmt::format("{0} needs {1} ranks or more, and has {2}; start it as "
                    "'mpirun -n {1} cartwright-bench {0}'",
                    entry.name, entry.fewest_ranks, world.size()));
  }
  if (options.predicted_machine) {
    world.fail_together([&] {
      if (world.rank() == 0) print_predictions(options);
    });
  } else {
    (entry.run != nullptr ? entry.run : time_benchmark)(world, options);
  }
  world.fail_together([] {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw Error("cannot write to standard output");
    }
  });
}

}  // namespace
}  // namespace cartwright::bench

int main(int argc, char** argv) {
  using namespace cartwright;
  const std::string profile = bench::hide_foreign_variables(argc, argv);
  const Environment environment(argc, argv);
  const Communicator& world = environment.world();
  try {
    if (const auto options = bench::parse_options(argc, argv, world.rank() == 0, profile)) {
      bench::run(world, *options);
    }
    return 0;
  } catch (const std::exception& failure) {
    return environment.report(failure);
  }
}
