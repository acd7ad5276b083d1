#include "common/folder_lock.hpp"

#include <cartwright/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <thread>
#include <tuple>
#include <utility>

namespace cartwright::app {
namespace {

// A process that was just killed takes a moment to let go.
constexpr int attempts = 20;
constexpr std::chrono::milliseconds between_attempts{100};

std::string this_process() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("process {} on {}\n", getpid(), host.data());
}

bool is_named(int file, const std::filesystem::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(file, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) : path_(folder / ".lock") {
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (try_to_take()) {
      folder_ = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
      return;
    }
    std::this_thread::sleep_for(between_attempts);
  }
  std::string holder;
  std::getline(std::ifstream(path_), holder);
  throw InputError(
      fmt::format("the folder '{}' is in use by another run ({}); wait for that to end, or choose "
                  "another folder with --output",
                  folder.string(), holder.empty() ? "which is just starting" : holder));
}

bool FolderLock::try_to_take() {
  file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file_ < 0) throw std::system_error(errno, std::generic_category());
  const int failure = flock(file_, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
  // The last holder may have deleted the file since it was opened.
  if (failure == EWOULDBLOCK || !is_in_place()) {
    close(std::exchange(file_, -1));
    return false;
  }
  if (failure != 0) {
    fmt::print(stderr, "warning: cannot lock '{}': {}; see that no second run writes there\n",
               path_.string(), std::generic_category().message(failure));
  }
  const std::string holder = this_process();
  std::ignore = write(file_, holder.data(), holder.size());  // only for the message above
  return true;
}

FolderLock::~FolderLock() {
  if (is_in_place()) unlink(path_.c_str());
  close(file_);
  close(folder_);
}

bool FolderLock::is_in_place() const { return is_named(file_, path_); }

bool FolderLock::renew() {
  if (is_in_place()) return true;
  if (!is_named(folder_, path_.parent_path())) return false;
  close(file_);
  return try_to_take();
}

}  // namespace cartwright::app
