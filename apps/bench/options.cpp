#include "bench/options.hpp"

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>
#include <cartwright/version.hpp>

#include "bench/catalog.hpp"
#include "common/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace cartwright::bench {
namespace {

constexpr int most_repeats = 1'000'000;
constexpr int most_partners = 100'000;
constexpr int most_cells = 1'000'000'000;
constexpr std::int64_t most_bytes = 1'000'000'000'000;
constexpr const char* special_group = "Options of some benchmarks";

constexpr const char* footer = R"(
Variant 'auto' is what the library does by default and 'mpi' is the plain MPI way. The variants take
turns, and each rank checks the data it receives. A time is the slowest rank's, as the median over
the repeats. Without --repeat, short calls are timed in batches, where one may overlap the next.

Examples:
  cartwright-bench device
  mpirun -n 2 cartwright-bench pingpong --dimension 3 --strided
  mpirun -n 8 cartwright-bench halo --stencil D3Q27 --cells 16 --cells 64
  mpirun -n 27 cartwright-bench neighbor-alltoall --bytes 4 --variant auto --variant mpi --json
  mpirun cartwright-bench plogp --output cluster.profile
  cartwright-bench allreduce --predict 1024x64 --profile cluster.profile --bytes 8

Exit status: 0 done, 2 bad input or usage, 1 any other failure.)";

std::string describe_benchmarks() {
  std::string text = "Benchmarks:\n";
  for (const CatalogEntry& entry : catalog()) {
    text += fmt::format("  {:<19}{}\n", entry.name, entry.summary);
    if (!entry.variants.empty())
      text += fmt::format("{:21}variants: {}\n", "", fmt::join(entry.variants, ", "));
    text += fmt::format("{:21}options: {}\n", "", fmt::join(entry.options, ", "));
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
  if (benchmark.variants.empty()) throw InputError(benchmark.name + " has no variants");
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
    if (contains(benchmark.options, option->get_name())) continue;
    throw InputError(fmt::format("{} does not apply to {}, which takes {}", option->get_name(),
                                 benchmark.name, fmt::join(benchmark.options, ", ")));
  }
}

template <class Integer>
Integer parse_number(const char* flag, const std::string& text, Integer least, Integer most) {
  const auto value = parse_integer(text);
  if (value && *value >= least && *value <= most) return static_cast<Integer>(*value);
  throw InputError(
      fmt::format("{} {}: give a whole number from {} to {}", flag, text, least, most));
}

std::optional<int> given_number(const CLI::App& cli, const char* flag, int least, int most) {
  if (cli.count(flag) == 0) return std::nullopt;
  return parse_number(flag, cli[flag]->results().front(), least, most);
}

std::optional<double> given_seconds(const CLI::App& cli, const char* flag) {
  if (cli.count(flag) == 0) return std::nullopt;
  const std::string_view text = cli[flag]->results().front();
  double value = -1;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= 0 && value <= 1e6) return value;
  throw InputError(fmt::format("{} {}: give seconds from 0 to 1e6, such as 2.5e-6", flag, text));
}

void check_prediction_options(const CLI::App& cli) {
  const bool predicts = cli.count("--predict") > 0;
  if (predicts && cli.count("--repeat") > 0)
    throw InputError("--repeat does not apply to --predict, which runs nothing");
  for (const char* flag : {"--profile", "--model", "--ts", "--tw"}) {
    if (!predicts && cli.count(flag) > 0)
      throw InputError(fmt::format("{} needs --predict with a machine, such as 64x48", flag));
  }
}

}  // namespace

std::string hide_foreign_variables(int argc, char** argv) {
  // Collectives are timed as in a program without groups.
  setenv("CARTWRIGHT_SERVING", "0", /*overwrite=*/0);
  const char* value = std::getenv("CARTWRIGHT_PROFILE");
  std::string profile(trim(value == nullptr ? "" : value));
  for (const std::string_view word : std::span(argv, argc)) {
    if (word == "plogp") unsetenv("CARTWRIGHT_PROFILE");
  }
  app::forget_unused_job_variables(argc, argv, {"--predict"});
  return profile;
}

std::optional<Options> parse_options(int argc, char** argv, bool speaks,
                                     const std::string& profile) {
  Options options;
  options.profile = profile;
  std::string name;
  std::string machine;
  std::string number;  // unread: `cli` keeps each one until the benchmark is known
  std::vector<std::string> variants;
  std::vector<std::string> bytes;
  std::vector<std::string> cells;

  CLI::App cli("Times Cartwright's communication beside plain MPI, and checks a device.",
               "cartwright-bench");
  cli.footer(describe_benchmarks() + footer);
  cli.set_version_flag("--version",
                       fmt::format("cartwright-bench {}\n{}", version(), build_description()),
                       "Print the version, with those of MPI and Kokkos");
  const auto add = [&](const char* flag, auto& value, const char* type, const char* help) {
    return cli.add_option(flag, value, help)->type_name(type)->allow_extra_args(false);
  };
  add("NAME", name, "", "One of the benchmarks below");
  add("--variant", variants, "V", "A variant to time; may be repeated (default: all)");
  add("--repeat", number, "R", "Time exactly R calls of each variant, one by one");
  cli.add_flag("--json", options.json, "Print the table as a list of objects");
  for (
      CLI::Option* option : {
          add("--bytes", bytes, "B", "The size of one block; may be repeated"),
          add("--cells", cells, "N", "The cells a side on each rank; may be repeated"),
          add("--stencil", options.stencil, "NAME",
              "D3Q27 and the like, von-neumann:R or moore:R (default: moore:1)"),
          add("--dimension", number, "D", "Default: 3, or a lattice's own; 1 for pingpong"),
          add("--periodic", options.periodic, "AXES", "all (default), none, or such as x,y or 0,3"),
          cli.add_flag("--strided", options.strided, "Send a subview, against a derived datatype"),
          add("--partners", number, "K",
              "Blocks that a rank sends; default: 32, or one for each other rank if that is fewer"),
          add("--root", number, "R", "Default: 0"),
          add("--dims", options.dims, "AxB",
              "The torus for 'mesh' and the models; default: 2 axes"),
          cli.add_flag("--explain", options.explains, "Say what 'auto' runs, and why"),
          add("--predict", machine, "SPEC",
              "Run nothing; predict for a machine such as 64x48/64x48"),
          add("--profile", options.profile, "FILE", "For --predict; default: CARTWRIGHT_PROFILE"),
          add("--model", options.model, "NAME",
              "plogp (default), oblivious, cut-through or store-and-forward"),
          add("--ts", number, "S", "Seconds a message, for the last three"),
          add("--tw", number, "S", "Seconds a byte"),
          add("--output", options.output, "FILE", "For plogp; default: cartwright.profile"),
      }) {
    option->group(special_group);
  }
  if (!app::parse_arguments(cli, argc, argv, speaks)) return std::nullopt;

  const CatalogEntry& benchmark = find_benchmark(name);
  refuse_foreign_options(cli, benchmark);
  options.benchmark = &benchmark;
  options.variants = choose_variants(benchmark, variants);
  for (const std::string& size : bytes)
    options.sizes.push_back(parse_number<std::int64_t>("--bytes", size, 0, most_bytes));
  for (const std::string& size : cells)
    options.sizes.push_back(parse_number("--cells", size, 1, most_cells));
  options.repeats = given_number(cli, "--repeat", 1, most_repeats);
  options.dimension = given_number(cli, "--dimension", 1, benchmark.most_dimensions);
  options.partners = given_number(cli, "--partners", 0, most_partners);
  options.root = given_number(cli, "--root", 0, max_ranks).value_or(0);
  check_prediction_options(cli);
  if (cli.count("--predict") > 0) options.predicted_machine = machine;
  options.startup = given_seconds(cli, "--ts");
  options.seconds_per_byte = given_seconds(cli, "--tw");
  return options;
}

}  // namespace cartwright::bench
