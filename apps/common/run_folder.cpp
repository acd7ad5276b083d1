#include "common/run_folder.hpp"

#include <cartwright/error.hpp>
#include <cartwright/io/series.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <tuple>
#include <utility>
#include <vector>

namespace cartwright::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* set_aside = ".replaced";

bool is_result(std::string name) {
  if (name.starts_with('.') && name.ends_with(".partial")) name = fs::path(name.substr(1)).stem();
  if (name == "summary.json" || name == "history.csv" || name == "fields.xmf" ||
      name == "checkpoint.h5")
    return true;
  constexpr std::string_view prefix = "fields_";
  if (!name.starts_with(prefix)) return false;
  const std::size_t digits_end = name.find_first_not_of("0123456789", prefix.size());
  if (digits_end == prefix.size() || digits_end == std::string::npos) return false;
  return name.substr(digits_end) == ".hdf" || name.substr(digits_end) == ".png";
}

std::vector<fs::path> results_in(const fs::path& folder) {
  std::vector<fs::path> results;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (is_result(entry.path().filename())) results.push_back(entry.path());
  }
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

RunFolder::RunFolder(Communicator comm, fs::path path, bool overwrite)
    : comm_(std::move(comm)), path_(std::move(path)) {
  on_first_rank(comm_, [&] {
    held_results_ = !results_in(path_).empty();
    if (overwrite || !held_results_) return;
    throw InputError(
        fmt::format("the folder '{}' holds the results of a run; add --overwrite to "
                    "replace them, or choose another folder with --output",
                    path_.string()));
  });
  comm_.bcast(held_results_);
}

void RunFolder::check(bool writes_fields) const {
  if (writes_fields) std::ignore = SnapshotSeries(path_);
  on_first_rank(comm_, [&] {
    std::error_code failure;
    fs::path existing = fs::absolute(path_);
    while (!fs::exists(existing, failure) && existing.has_relative_path())
      existing = existing.parent_path();
    if (access((existing / ".").c_str(), W_OK) != 0)
      refuse_folder(path_, {errno, std::generic_category()});
  });
}

void RunFolder::prepare() const {
  on_first_rank(comm_, [&] {
    std::error_code failure;
    fs::create_directories(path_, failure);
    const fs::path trial = path_ / ".summary.json.partial";
    if (!failure && !std::ofstream(trial)) failure.assign(errno, std::generic_category());
    if (!failure) fs::remove(trial, failure);
    if (failure) refuse_folder(path_, failure);
  });
}

void RunFolder::claim() {
  if (std::exchange(claimed_, true)) return;
  on_first_rank(comm_, [&] {
    if (results_in(path_).empty()) return;
    fs::remove_all(path_ / set_aside);
    fs::create_directory(path_ / set_aside);
    move_results(path_, path_ / set_aside);
  });
}

void RunFolder::commit() const {
  on_first_rank(comm_, [&] { fs::remove_all(path_ / set_aside); });
}

void RunFolder::roll_back() const {
  on_first_rank(comm_, [&] {
    if (!claimed_ || !fs::exists(path_ / set_aside)) return;
    for (const fs::path& result : results_in(path_)) fs::remove(result);
    move_results(path_ / set_aside, path_);
    fs::remove(path_ / set_aside);
  });
}

}  // namespace cartwright::app
