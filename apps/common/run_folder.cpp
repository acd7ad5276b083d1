#include "common/run_folder.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <vector>

namespace cartwright::app {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

RunFolder::RunFolder(Communicator comm, fs::path path, bool overwrite)
    : comm_(std::move(comm)), path_(std::move(path)) {
  comm_.fail_together([&] {
    if (comm_.rank() != 0 || overwrite || results_in(path_).empty()) return;
    throw InputError(
        fmt::format("the folder '{}' holds the results of a run; add --overwrite to "
                    "replace them, or choose another folder with --output",
                    path_.string()));
  });
}

void RunFolder::prepare() const {
  comm_.fail_together([&] {
    if (comm_.rank() != 0) return;
    std::error_code failure;
    fs::create_directories(path_, failure);
    const fs::path trial = path_ / ".summary.json.partial";
    if (!failure && !std::ofstream(trial)) failure.assign(errno, std::generic_category());
    if (!failure) fs::remove(trial, failure);
    if (!failure) return;
    throw InputError(
        fmt::format("cannot write to the folder '{}': {}; choose another with --output",
                    path_.string(), failure.message()));
  });
}

void RunFolder::claim() {
  if (claimed_) return;
  claimed_ = true;
  comm_.fail_together([&] {
    if (comm_.rank() != 0) return;
    for (const fs::path& result : results_in(path_)) {
      std::error_code failure;
      fs::remove(result, failure);
      if (failure)
        throw Error(fmt::format("cannot replace '{}': {}", result.string(), failure.message()));
    }
  });
}

}  // namespace cartwright::app
