#include <cartwright/driver/program.hpp>

#include <cartwright/comm/environment.hpp>
#include <cartwright/files.hpp>
#include <cartwright/version.hpp>

#include "case/case_file.hpp"
#include "case/definitions.hpp"
#include "case/key_listing.hpp"
#include "case/shared_keys.hpp"
#include "common/arguments.hpp"
#include "run/transcript.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <csignal>
#include <optional>

namespace cartwright::driver {
namespace {

/// Nothing if the user only asked about the program.
std::optional<Options> parse(int argc, char** argv, const Program& program, const Form& form,
                             bool speaks) {
  Options options;
  std::string case_file;
  std::string output;
  std::string minutes;
  CLI::App cli(program.description, program.name);
  cli.footer((program.examples.empty() ? "" : "Examples:\n" + program.examples + '\n') +
             "Exit status: 0 done, 2 bad input or usage, 1 any other failure.");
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
  cli.add_flag("--restart", options.restart, "Go on from the checkpoint that the folder holds")
      ->excludes(cli.add_flag("--overwrite", options.overwrite,
                              "Replace the results that the folder holds"));
  const CLI::Option* limit =
      cli.add_option(
             "--max-minutes", minutes,
             "Write a checkpoint and stop within this time, as on Ctrl-C, SIGTERM or SIGUSR1")
          ->type_name("M");
  cli.add_flag("--check", options.check, "Validate the case and print the plan, without running");
  cli.add_flag("--quiet", options.quiet, "Print only warnings and errors");
  const auto print = [](const std::string& text) { throw CLI::CallForVersion(text, 0); };
  cli.add_flag_callback("--keys", [&] { print(table_of(form)); }, "Print the keys of a case");
  cli.add_flag_callback(
      "--schema", [&] { print(schema_of(form, program.name)); },
      "Print them as a JSON Schema, for editors");
  if (!app::parse_arguments(cli, argc, argv, speaks)) return std::nullopt;
  options.max_minutes = parse_number(minutes);
  if (limit->count() > 0 && options.max_minutes.value_or(0) <= 0) {
    throw InputError(fmt::format(
        "--max-minutes: expected a positive number, such as 55 or 0.5, not '{}'", minutes));
  }
  options.case_file = case_file;
  options.output =
      output.empty() ? "output" / options.case_file.stem() : std::filesystem::path(output);
  return options;
}

/// Reads the file on one rank, and parses it on all.
CaseNode load_case(const Communicator& comm, const Options& options) {
  if (options.case_text)
    return parse_case(*options.case_text, options.case_file.string(), options.overrides);
  std::string text;
  comm.fail_together([&] {
    if (comm.rank() == 0) text = read_bytes(options.case_file, "case file", most_case_bytes);
  });
  comm.bcast(text);
  return parse_case(text, options.case_file.string(), options.overrides);
}

}  // namespace

std::filesystem::path Job::path_of(const CaseNode& file) const {
  if (file.kind != CaseNode::Kind::scalar || file.text.empty())
    file.fail("expected the name of a file, which may be relative to the case file");
  return options.case_file.parent_path() / file.text;
}

void run_case(const Program& program, const Communicator& world, const Options& options,
              const StopSignals* signals, const Stopwatch& since_start) {
  transcript() = {};  // a process may run several cases
  CaseNode root = load_case(world, options);
  Program for_case = program;
  if (program.fields_of) for_case.fields = program.fields_of(root);
  const Form form = form_of(for_case);
  check_keys(root, form);
  FormulaNames names;
  share_names(root, names);
  Job job{for_case, world, options, root, signals, since_start};
  try {
    read_definitions(job, names);
    read_shared_keys(job);
    program.run(job);
  } catch (const Error& error) {
    rethrow_located(job, error);
  }
}

int run_program(int argc, char** argv, const Program& program) {
  const Stopwatch since_start;
  std::signal(SIGXFSZ, SIG_IGN);  // a file beyond `ulimit -f` then fails as on a full disk
  std::optional<StopSignals> signals(std::in_place);
  app::forget_unused_job_variables(argc, argv, {"--keys", "--schema"});
  const Environment environment(argc, argv);
  const Communicator& world = environment.world();
  try {
    const Form form = form_of(program);
    const std::optional<Options> options = parse(argc, argv, program, form, world.rank() == 0);
    if (!options) return 0;
    if (options->check) signals.reset();
    run_case(program, world, *options, signals ? &*signals : nullptr, since_start);
    return 0;
  } catch (const std::exception& failure) {
    return environment.report(failure);
  }
}

}  // namespace cartwright::driver
