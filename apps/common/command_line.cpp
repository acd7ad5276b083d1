#include "common/command_line.hpp"

#include <cartwright/comm/environment.hpp>
#include <cartwright/version.hpp>

#include "common/case_file.hpp"
#include "common/job_variables.hpp"
#include "common/settings.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <optional>

namespace cartwright::app {
namespace {

/// Nothing if the user only asked for help or the version.
std::optional<Options> parse(int argc, char** argv, const Program& program, bool speaks) {
  Options options;
  std::string case_file;
  std::string output;
  bool restart = false;
  CLI::App cli(program.description, program.name);
  cli.footer("Examples:\n" + program.examples +
             "\nExit status: 0 done, 2 bad input or usage, 1 any other failure.");
  cli.set_version_flag("--version",
                       fmt::format("{} {}\n{}", program.name, version(), build_description()),
                       "Print the version, with those of MPI and Kokkos");
  cli.add_option("CASE.yaml", case_file, "The case file")->type_name("")->required();
  cli.add_option("--set", options.overrides,
                 "Override or add a key of the case; VALUE is YAML, and null removes the key")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  cli.add_option("--output", output, "The folder for the results (default: output/CASE)")
      ->type_name("DIR");
  cli.add_flag("--overwrite", options.overwrite, "Replace the results that the folder holds");
  cli.add_flag("--check", options.check, "Validate the case and print the plan, without running");
  cli.add_flag("--quiet", options.quiet, "Print only warnings and errors");
  cli.add_flag("--restart", restart)->group("");
  try {
    cli.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (speaks) cli.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see {} --help", error.what(), program.name));
  }
  if (restart) {
    throw InputError(
        "this version does not support --restart, as it writes no checkpoints; "
        "--overwrite runs the case anew");
  }
  options.case_file = case_file;
  options.output =
      output.empty() ? "output" / options.case_file.stem() : std::filesystem::path(output);
  return options;
}

}  // namespace

int run_program(int argc, char** argv, const Program& program) {
  if (asks_about_program(argc, argv)) forget_job_variables();
  const Environment environment(argc, argv);
  const Communicator& world = environment.world();
  try {
    const std::optional<Options> options = parse(argc, argv, program, world.rank() == 0);
    if (!options) return 0;
    const CaseNode root = load_case(world, options->case_file, options->overrides);
    try {
      program.run(world, *options, root);
    } catch (const InputError& error) {
      rethrow_located(root, error);
    }
    return 0;
  } catch (const std::exception& failure) {
    return environment.report(failure);
  }
}

}  // namespace cartwright::app
