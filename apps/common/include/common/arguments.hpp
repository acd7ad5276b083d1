#pragma once

// What the command lines of all programs share.

#include <cartwright/error.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <span>
#include <string_view>

namespace cartwright::app {

/// False if the user only asked for help or the version, which is then printed if this rank
/// `speaks`.
inline bool parse_arguments(CLI::App& cli, int argc, char** argv, bool speaks = true) {
  try {
    cli.parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    if (speaks) cli.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see " + cli.get_name() + " --help");
  }
}

/// The library refuses a layout or a profile that does not fit the job. Call this before the
/// Environment: a program that is asked for help, its version or one of `also` uses neither.
inline void forget_unused_job_variables(int argc, char** argv,
                                        std::initializer_list<std::string_view> also) {
  for (const std::string_view word : std::span(argv, argc)) {
    if (word != "--help" && word != "-h" && word != "--version" &&
        std::ranges::count(also, word.substr(0, word.find('='))) == 0)
      continue;
    unsetenv("CARTWRIGHT_NODES");
    unsetenv("CARTWRIGHT_PROFILE");
  }
}

}  // namespace cartwright::app
