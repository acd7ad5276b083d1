#include "bench/options.hpp"

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>
#include <cartwright/version.hpp>

#include "bench/catalog.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <algorithm>

namespace cartwright::bench {
namespace {

constexpr int most_repeats = 1'000'000;
constexpr int most_cells = 1'000'000'000;
constexpr std::int64_t most_bytes = 1'000'000'000'000;
constexpr const char* special_group = "Options of some benchmarks";

constexpr const char* footer = R"(
Variant 'auto' is what the library does by default and 'mpi' is the plain MPI way. The variants take
turns, and each rank checks the data it receives. A time is the slowest rank's, as the median over
the repeats. Without --repeat, short calls are timed in batches, where one may overlap the next.

Examples:
  mpirun -n 2 cartwright-bench pingpong --dimension 3 --strided
  mpirun -n 8 cartwright-bench halo --stencil D3Q27 --cells 16 --cells 64
  mpirun -n 27 cartwright-bench neighbor-alltoall --bytes 4 --variant auto --variant mpi --json

Exit status: 0 done, 2 bad input or usage, 1 any other failure.)";

std::string describe_benchmarks() {
  std::string text = "Benchmarks:\n";
  for (const CatalogEntry& entry : catalog()) {
    text += fmt::format("  {0:<19}{1}\n{2:21}variants: {3}\n{2:21}options: {4}\n", entry.name,
                        entry.summary, "", fmt::join(entry.variants, ", "),
                        fmt::join(entry.options(), ", "));
  }
  return text;
}

bool contains(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::find(words, word) != words.end();
}

const CatalogEntry& find_benchmark(const std::string& name) {
  std::vector<std::string> names;
  for (const CatalogEntry& entry : catalog()) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
  }
  throw InputError(
      fmt::format("{}; the benchmarks are {}",
                  name.empty() ? "name a benchmark" : fmt::format("unknown benchmark '{}'", name),
                  fmt::join(names, ", ")));
}

std::vector<std::string> choose_variants(const CatalogEntry& benchmark,
                                         const std::vector<std::string>& given) {
  if (given.empty()) return benchmark.variants;
  std::vector<std::string> chosen;
  for (const std::string& name : given) {
    if (!contains(benchmark.variants, name)) {
      throw InputError(fmt::format("{} has no variant '{}'; its variants are {}", benchmark.name,
                                   name, fmt::join(benchmark.variants, ", ")));
    }
    if (!contains(chosen, name)) chosen.push_back(name);
  }
  return chosen;
}

void refuse_foreign_options(const CLI::App& cli, const CatalogEntry& benchmark) {
  for (const CLI::Option* option : cli.get_options()) {
    if (option->get_group() != special_group || option->count() == 0) continue;
    if (contains(benchmark.options(), option->get_name())) continue;
    throw InputError(fmt::format("{} does not apply to {}, which takes {}", option->get_name(),
                                 benchmark.name, fmt::join(benchmark.options(), ", ")));
  }
}

template <class Integer>
Integer parse_number(const std::string& flag, const std::string& text, Integer least,
                     Integer most) {
  const auto value = detail::parse_integer(text);
  if (value && *value >= least && *value <= most) return static_cast<Integer>(*value);
  throw InputError(
      fmt::format("{} {}: give a whole number from {} to {}", flag, text, least, most));
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv, bool speaks) {
  Options options;
  std::string name;
  std::string repeats;
  std::string dimension;
  std::vector<std::string> variants;
  std::vector<std::string> bytes;
  std::vector<std::string> cells;

  CLI::App cli("Times Cartwright's communication beside plain MPI.", "cartwright-bench");
  cli.footer(describe_benchmarks() + footer);
  cli.set_version_flag("--version",
                       fmt::format("cartwright-bench {}\n{}", version(), build_description()),
                       "Print the version, with those of MPI and Kokkos");
  const auto add = [&](const char* flag, auto& value, const char* type, const char* help) {
    return cli.add_option(flag, value, help)->type_name(type)->allow_extra_args(false);
  };
  add("NAME", name, "", "One of the benchmarks below");
  add("--variant", variants, "V", "A variant to time; may be repeated (default: all)");
  add("--repeat", repeats, "R", "Time exactly R calls of each variant, one by one");
  cli.add_flag("--json", options.json, "Print a list of {name, variant, bytes, microseconds}");
  for (CLI::Option* option : {
           add("--bytes", bytes, "B", "The size of one block; may be repeated"),
           add("--cells", cells, "N", "The cells a side on each rank; may be repeated"),
           add("--stencil", options.stencil, "NAME",
               "D3Q27 and the like, von-neumann:R or moore:R (default: moore:1)"),
           add("--dimension", dimension, "D", "Default: 3, or a lattice's own; 1 for pingpong"),
           add("--periodic", options.periodic, "AXES",
               "all (default), none, or such as x,y or 0,3"),
           cli.add_flag("--strided", options.strided, "Send a subview, against a derived datatype"),
       }) {
    option->group(special_group);
  }
  try {
    cli.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (speaks) cli.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see cartwright-bench --help", error.what()));
  }

  const CatalogEntry& benchmark = find_benchmark(name);
  refuse_foreign_options(cli, benchmark);
  options.benchmark = &benchmark;
  options.variants = choose_variants(benchmark, variants);
  for (const std::string& size : bytes) {
    options.sizes.push_back(parse_number<std::int64_t>("--bytes", size, 0, most_bytes));
  }
  for (const std::string& size : cells) {
    options.sizes.push_back(parse_number("--cells", size, 1, most_cells));
  }
  if (cli.count("--repeat") > 0)
    options.repeats = parse_number("--repeat", repeats, 1, most_repeats);
  if (cli.count("--dimension") > 0) {
    options.dimension = parse_number("--dimension", dimension, 1, benchmark.most_dimensions);
  }
  return options;
}

}  // namespace cartwright::bench
