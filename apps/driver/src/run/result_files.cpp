#include "run/result_files.hpp"

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/io/checkpoint.hpp>
#include <cartwright/io/series.hpp>
#include <cartwright/text.hpp>

#include "report/page.hpp"
#include "run/history.hpp"
#include "run/lines.hpp"

#include <fmt/format.h>

namespace cartwright::driver {
namespace {

/// The file in whose writing or reading this one was made, or else this one itself.
std::string owner_of(std::string name) {
  // Open MPI keeps FILE.locktest.RANK and FILE-JOB-PROCESS.lock beside an open file.
  if (const std::size_t test = name.find(".locktest.");
      test != std::string::npos && parse_integer(name.substr(name.rfind('.') + 1)))
    name.resize(test);
  if (const std::size_t job = name.find('-');
      job != std::string::npos && name.ends_with(".lock") &&
      name.find_first_not_of("-0123456789", job) == name.rfind('.'))
    name.resize(job);
  if (name.starts_with('.') && name.ends_with(".partial"))
    name = std::filesystem::path(name.substr(1)).stem();
  return name;
}

/// The name of the line whose file would have this name.
std::optional<std::string> line_of(const std::filesystem::path& file) {
  const std::string stem = file.stem();
  const std::string line = stem.substr(stem.find('_') + 1);
  return file.filename() == line_file_name(line) ? std::optional(line) : std::nullopt;
}

bool begins_a_summary(std::string_view text) {
  const auto has = [&](std::string_view key) { return text.find(key) != std::string_view::npos; };
  return text.starts_with("{\n  \"version\": ") && has("\"first_step\": ") && has("\"j_sum\": ");
}

bool is_checkpoint(const Communicator& alone, const std::filesystem::path& file) {
  try {
    return read_checkpoint_values(alone, file).contains("program");
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string picture_name(std::int64_t step) { return fmt::format("fields_{:08}.png", step); }

std::string line_file_name(const std::string& line) { return "line_" + line + ".csv"; }

bool is_of_the_end(const std::filesystem::path& file) {
  return file.filename() == summary_name || file.filename() == report_name || line_of(file);
}

std::optional<std::int64_t> step_of(const std::filesystem::path& file) {
  const std::string stem = file.stem();
  const auto step = parse_integer(stem.substr(stem.find('_') + 1));
  if (!step || stem + ".png" != picture_name(*step)) return std::nullopt;
  return file.extension() == ".png" || file.extension() == ".hdf" ? step : std::nullopt;
}

bool is_left_by_a_kill(const std::filesystem::path& file) {
  const std::string owner = owner_of(file.filename());
  return owner != file.filename() &&
         (is_of_the_end(owner) || owner == history_name || owner == series_name ||
          owner == checkpoint_name || step_of(owner));
}

bool is_from_a_run(const Communicator& alone, const std::filesystem::path& file) {
  const auto beginning = [&] { return first_bytes(file, 1 << 12); };
  if (is_left_by_a_kill(file)) return true;
  if (file.filename() == summary_name) return begins_a_summary(beginning());
  if (file.filename() == history_name) return begins_a_history(beginning());
  if (file.filename() == report_name) return begins_a_report(beginning());
  if (const auto line = line_of(file)) return begins_a_line_file(beginning(), *line);
  if (file.filename() == checkpoint_name) return is_checkpoint(alone, file);
  if (file.extension() == ".png") return step_of(file) && begins_a_picture(beginning());
  return SnapshotSeries({}).recognizes(alone, file);
}

}  // namespace cartwright::driver
