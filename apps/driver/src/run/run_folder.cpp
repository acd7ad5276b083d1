#include "run/run_folder.hpp"

#include <cartwright/error.hpp>
#include <cartwright/io/series.hpp>

#include <cartwright/driver/report.hpp>
#include "run/result_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <tuple>
#include <utility>
#include <vector>

namespace cartwright::driver {
namespace {

namespace fs = std::filesystem;

constexpr const char* set_aside = ".replaced";

/// A link counts, also if it leads nowhere.
bool is_there(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(fs::symlink_status(path, unknown));
}

/// "", "-2", "-3" and so on.
std::string suffix_of(int number) { return number == 1 ? "" : fmt::format("-{}", number); }

/// The checkpoint comes first: one that outlived the others could be taken for a whole run.
std::vector<fs::path> entries_in(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> entries(fs::directory_iterator(folder, unreadable), {});
  std::ranges::partition(entries,
                         [](const fs::path& path) { return path.filename() == checkpoint_name; });
  return entries;
}

std::vector<fs::path> results_in(const Communicator& alone, const fs::path& folder) {
  std::vector<fs::path> results = entries_in(folder);
  std::erase_if(results, [&](const fs::path& file) { return !is_from_a_run(alone, file); });
  return results;
}

bool holds_only_results(const Communicator& alone, const fs::path& folder) {
  return fs::is_directory(fs::symlink_status(folder)) && access(folder.c_str(), R_OK) == 0 &&
         std::ranges::all_of(entries_in(folder), [&](const fs::path& entry) {
           return entry.filename() == set_aside ? holds_only_results(alone, entry)
                                                : is_from_a_run(alone, entry);
         });
}

/// Of a folder that holds only results.
std::vector<fs::path> files_in(const fs::path& aside) {
  std::vector<fs::path> files = entries_in(aside);
  std::erase(files, aside / set_aside);
  return files;
}

void move_all(const std::vector<fs::path>& files, const fs::path& to) {
  for (const fs::path& file : files) fs::rename(file, to / file.filename());
}

fs::path name_to_keep(const fs::path& file) {
  for (int number = 1;; ++number) {
    fs::path kept = file;
    kept.replace_extension(fmt::format("kept{}{}", suffix_of(number), file.extension().string()));
    if (!is_there(kept)) return kept;
  }
}

void on_first_rank(const Communicator& comm, const std::function<void()>& work) {
  comm.fail_together([&] {
    if (comm.rank() == 0) work();
  });
}

[[noreturn]] void refuse_folder(const fs::path& path, std::error_code why) {
  throw InputError(fmt::format("cannot write to the folder '{}': {}; choose another with --output",
                               path.string(), why.message()));
}

}  // namespace

RunFolder::RunFolder(Communicator comm, const Options& options)
    : comm_(std::move(comm)),
      alone_(comm_.split(comm_.rank())),
      path_(options.output),
      options_(options) {
  on_first_rank(comm_, [&] {
    std::error_code unknown;
    if (!options.check && fs::is_directory(path_, unknown)) lock();
    check_contents();
  });
  comm_.bcast(held_results_);
}

fs::path RunFolder::checkpoint() const { return path_ / checkpoint_name; }

void RunFolder::lock() {
  try {
    fs::create_directories(path_);
    lock_.emplace(path_);
  } catch (const std::system_error& failure) {
    refuse_folder(path_, failure.code());
  }
}

void RunFolder::check_contents() {
  std::error_code unknown;
  if (options_.check && !options_.restart) return;
  const bool has_run = std::ranges::any_of(
      entries_in(path_), [&](const fs::path& file) { return is_from_a_run(alone_, file); });
  const std::array names{summary_name, history_name, series_name, checkpoint_name};
  const auto taken =
      std::ranges::find_if(names, [&](const char* name) { return is_there(path_ / name); });
  held_results_ = has_run || taken != names.end();
  if (options_.restart && !fs::exists(checkpoint(), unknown)) {
    throw InputError(fmt::format(
        "there is no checkpoint '{}' to restart from; name the run's folder with --output, or {}",
        checkpoint().string(),
        held_results_ ? "start anew with --overwrite" : "leave --restart out"));
  }
  if (!held_results_ || options_.overwrite || options_.restart) return;
  if (!has_run) {
    throw InputError(
        fmt::format("'{}' has the name of a result, but no run wrote it; move it away, choose "
                    "another folder with --output, or add --overwrite, which keeps it as '{}'",
                    (path_ / *taken).string(), name_to_keep(path_ / *taken).filename().string()));
  }
  throw InputError(fmt::format(
      "the folder '{}' holds the results of a run; add {}--overwrite to replace them, or choose "
      "another folder with --output",
      path_.string(), is_from_a_run(alone_, checkpoint()) ? "--restart to go on with it or " : ""));
}

void RunFolder::check() const {
  std::ignore = SnapshotSeries(path_);  // a path that suits it suits a checkpoint too
  on_first_rank(comm_, [&] {
    std::error_code failure;
    fs::path existing = fs::absolute(path_);
    while (!fs::exists(existing, failure) && existing.has_relative_path())
      existing = existing.parent_path();
    if (access((existing / ".").c_str(), W_OK) != 0)
      refuse_folder(path_, {errno, std::generic_category()});
  });
}

void RunFolder::prepare() {
  on_first_rank(comm_, [&] {
    if (lock_) return;
    lock();
    check_contents();  // another run may have come and gone
  });
}

void RunFolder::resume(std::int64_t step) {
  claimed_ = true;
  on_first_rank(comm_, [&] {
    for (const fs::path& file : entries_in(path_)) {
      const bool is_outdated = is_of_the_end(file) || is_left_by_a_kill(file) ||
                               (file.extension() == ".png" && step_of(file) > step);
      if (is_outdated && is_from_a_run(alone_, file)) fs::remove(file);
    }
  });
}

void RunFolder::claim(const std::string& name) {
  const bool is_first_time = !std::exchange(claimed_, true);
  on_first_rank(comm_, [&] {
    if (!lock_->renew()) {
      throw Error(
          fmt::format("the folder '{}' was deleted or moved during the run; if its checkpoint is "
                      "still somewhere, go on from there with --output and --restart",
                      path_.string()));
    }
    if (is_first_time) set_results_aside();
    if (!claimed_names_.contains(name)) make_way(path_ / name);
    claimed_names_.insert(name);
  });
}

fs::path RunFolder::aside() const {
  for (int number = 1;; ++number) {
    fs::path folder = path_ / (set_aside + suffix_of(number));
    if (!is_there(folder) || holds_only_results(alone_, folder)) return folder;
  }
}

void RunFolder::set_results_aside() const {
  const std::vector<fs::path> results = results_in(alone_, path_);
  if (results.empty()) return;
  // What was set aside before is the last complete run, and the one after it was not.
  const fs::path folder = aside();
  if (!fs::create_directory(folder) && fs::create_directory(folder / set_aside))
    move_all(files_in(folder), folder / set_aside);
  for (const fs::path& file : files_in(folder)) fs::remove(file);
  move_all(results, folder);
}

void RunFolder::make_way(const fs::path& file) {
  if (!is_there(file) || is_from_a_run(alone_, file)) return;
  const fs::path kept = name_to_keep(file);
  fs::rename(file, kept);
  renamed_[file] = kept;
  print_warning(fmt::format("'{}' is not as a run writes it, so it is kept as '{}'", file.string(),
                            kept.string()));
}

void RunFolder::commit() const {
  on_first_rank(comm_, [&] { fs::remove_all(aside()); });
}

void RunFolder::roll_back() const {
  on_first_rank(comm_, [&] {
    const fs::path folder = aside();
    if (!claimed_ || (!is_there(folder) && renamed_.empty())) return;
    for (const fs::path& result : results_in(alone_, path_)) fs::remove(result);
    for (const auto& [file, kept] : renamed_) {
      if (is_there(file)) continue;
      fs::rename(kept, file);
      print_warning(fmt::format("'{}' has its name back", file.string()));
    }
    const std::vector<fs::path> earlier = files_in(folder);
    if (std::ranges::any_of(
            earlier, [&](const fs::path& file) { return is_there(path_ / file.filename()); }))
      return;
    move_all(earlier, path_);
    move_all(files_in(folder / set_aside), folder);
    fs::remove(is_there(folder / set_aside) ? folder / set_aside : folder);
  });
}

}  // namespace cartwright::driver
