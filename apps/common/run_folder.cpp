#include "common/run_folder.hpp"

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>
#include <cartwright/io/series.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>
#include <utility>
#include <vector>

namespace cartwright::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* set_aside = ".replaced";
constexpr const char* checkpoint_name = "checkpoint.h5";

/// Of a snapshot or a picture.
std::optional<std::int64_t> step_of(const fs::path& file) {
  constexpr std::string_view prefix = "fields_";
  const std::string stem = file.stem();
  if (!stem.starts_with(prefix) || (file.extension() != ".hdf" && file.extension() != ".png") ||
      stem.find_first_not_of("0123456789", prefix.size()) != std::string::npos)
    return std::nullopt;
  return detail::parse_integer(stem.substr(prefix.size()));
}

/// The file in whose writing or reading this one was made, or else this one itself.
std::string owner_of(std::string name) {
  // Open MPI keeps FILE.locktest.RANK and FILE-JOB-PROCESS.lock beside an open file.
  name = name.substr(0, name.find(".locktest."));
  if (const std::size_t job = name.find('-');
      job != std::string::npos && name.ends_with(".lock") &&
      name.find_first_not_of("-0123456789", job) == name.rfind('.'))
    name.resize(job);
  if (name.starts_with('.') && name.ends_with(".partial")) name = fs::path(name.substr(1)).stem();
  return name;
}

bool is_left_by_a_kill(const fs::path& file) {
  return owner_of(file.filename()) != file.filename();
}

bool is_result(const fs::path& file) {
  const std::string name = owner_of(file.filename());
  return name == "summary.json" || name == "history.csv" || name == "fields.xmf" ||
         name == checkpoint_name || step_of(name);
}

/// The checkpoint comes first: one that outlived the others could be taken for a whole run.
std::vector<fs::path> results_in(const fs::path& folder) {
  std::vector<fs::path> results;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (is_result(entry.path())) results.push_back(entry.path());
  }
  std::ranges::partition(results,
                         [](const fs::path& path) { return path.filename() == checkpoint_name; });
  return results;
}

void move_results(const fs::path& from, const fs::path& to) {
  for (const fs::path& result : results_in(from)) fs::rename(result, to / result.filename());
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
    : comm_(std::move(comm)), path_(options.output), options_(options) {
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
  held_results_ = !results_in(path_).empty();
  std::error_code unknown;
  const bool has_checkpoint = fs::exists(checkpoint(), unknown);
  if (options_.restart && !has_checkpoint) {
    throw InputError(fmt::format(
        "there is no checkpoint '{}' to restart from; name the run's folder with --output, or {}",
        checkpoint().string(),
        held_results_ ? "start anew with --overwrite" : "leave --restart out"));
  }
  if (!held_results_ || options_.overwrite || options_.restart || options_.check) return;
  throw InputError(
      fmt::format("the folder '{}' holds the results of a run; add {}--overwrite to replace them, "
                  "or choose another folder with --output",
                  path_.string(), has_checkpoint ? "--restart to go on with it or " : ""));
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
    for (const fs::path& file : results_in(path_)) {
      if (file.filename() == "summary.json" || is_left_by_a_kill(file) ||
          (file.extension() == ".png" && step_of(file) > step))
        fs::remove(file);
    }
  });
}

void RunFolder::claim() {
  const bool is_first_time = !std::exchange(claimed_, true);
  on_first_rank(comm_, [&] {
    if (!lock_->renew()) {
      throw Error(
          fmt::format("the folder '{}' was deleted or moved during the run; if its checkpoint is "
                      "still somewhere, go on from there with --output and --restart",
                      path_.string()));
    }
    if (!is_first_time || results_in(path_).empty()) return;
    // What was set aside before is the last complete run, and the one after it was not.
    const fs::path aside = path_ / set_aside;
    if (!fs::create_directory(aside) && fs::create_directory(aside / set_aside))
      move_results(aside, aside / set_aside);
    for (const fs::path& result : results_in(aside)) fs::remove(result);
    move_results(path_, aside);
  });
}

void RunFolder::commit() const {
  on_first_rank(comm_, [&] { fs::remove_all(path_ / set_aside); });
}

void RunFolder::roll_back() const {
  on_first_rank(comm_, [&] {
    if (!claimed_ || !fs::exists(path_ / set_aside)) return;
    for (const fs::path& result : results_in(path_)) fs::remove(result);
    const fs::path aside = path_ / set_aside;
    move_results(aside, path_);
    move_results(aside / set_aside, aside);
    fs::remove(fs::exists(aside / set_aside) ? aside / set_aside : aside);
  });
}

}  // namespace cartwright::app
