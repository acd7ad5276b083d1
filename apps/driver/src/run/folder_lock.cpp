#include "run/folder_lock.hpp"

#include <cartwright/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <tuple>
#include <utility>

namespace cartwright::driver {
namespace {

// A process that was just killed takes a moment to let go.
constexpr int attempts = 20;
constexpr std::chrono::milliseconds between_attempts{100};

constexpr std::chrono::seconds between_touches{1};
constexpr int looks_for_a_touch = 5 * (between_touches / between_attempts);

constexpr std::string_view holder_prefix = "process ";

std::string on_this_host() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format(" on {}\n", host.data());
}

std::string holder_in(int file) {
  std::string holder(512, '\0');
  holder.resize(std::max<ssize_t>(pread(file, holder.data(), holder.size(), 0), 0));
  return holder;
}

bool is_named(int file, const std::filesystem::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(file, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/// Returns errno, or 0. On GPFS a lock of flock() would bind only one node.
int lock_whole(int file) {
  struct flock whole{};
  whole.l_type = F_WRLCK;
  whole.l_whence = SEEK_SET;
  return fcntl(file, F_SETLK, &whole) == 0 ? 0 : errno;
}

void keep_touching(const std::stop_token& stop, int file) {
  std::mutex mutex;
  std::unique_lock held(mutex);
  std::condition_variable_any never;
  while (!never.wait_for(held, stop, between_touches, [&] { return stop.stop_requested(); }))
    futimens(file, nullptr);
}

bool is_being_touched(const std::filesystem::path& path) {
  const auto changed_at = [&] {
    const std::ifstream opened(path);  // which makes NFS ask its server
    std::error_code gone;
    return std::filesystem::last_write_time(path, gone);
  };
  const auto first = changed_at();
  for (int look = 0; look < looks_for_a_touch; ++look) {
    std::this_thread::sleep_for(between_attempts);
    if (changed_at() != first) return std::filesystem::exists(path);
  }
  return false;
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) : path_(folder / ".lock") {
  if (take()) {
    folder_ = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
    return;
  }
  std::string holder;
  std::getline(std::ifstream(path_), holder);
  throw InputError(
      fmt::format("the folder '{}' is in use by another run ({}); wait for that to end, or choose "
                  "another folder with --output",
                  folder.string(), holder.empty() ? "which is just starting" : holder));
}

bool FolderLock::take() {
  bool was_watched = false;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const bool is_new = file_ >= 0;
    const bool was_there = !is_new && errno == EEXIST;
    if (was_there) file_ = open(path_.c_str(), O_RDWR | O_CLOEXEC);
    if (file_ < 0 && !(was_there && errno == ENOENT))
      throw std::system_error(errno, std::generic_category());
    const int failure = lock_whole(file_);
    const std::string holder = holder_in(file_);
    // The last holder may have deleted the file since it was opened.
    const bool is_free = failure != EAGAIN && failure != EACCES && is_in_place();
    if (is_free && (is_new || was_watched || (failure == 0 && holder.ends_with(on_this_host())))) {
      sign(/*is_ours=*/is_new || holder.starts_with(holder_prefix));
      return true;
    }
    close(std::exchange(file_, -1));
    if (is_free && is_being_touched(path_)) return false;
    was_watched = was_watched || is_free;
    std::this_thread::sleep_for(between_attempts);
  }
  return false;
}

void FolderLock::sign(bool is_ours) {
  is_ours_ = is_ours;
  if (is_ours) {
    const std::string holder = fmt::format("{}{}{}", holder_prefix, getpid(), on_this_host());
    // If these fail, the next run only has to watch the file first.
    std::ignore = write(file_, holder.data(), holder.size());
    std::ignore = ftruncate(file_, std::ssize(holder));
    fsync(file_);
  }
  toucher_ = std::jthread(keep_touching, file_);
}

void FolderLock::release() {
  toucher_ = {};
  if (is_ours_ && is_in_place()) unlink(path_.c_str());
  close(std::exchange(file_, -1));
}

FolderLock::~FolderLock() {
  release();
  close(folder_);
}

bool FolderLock::is_in_place() const { return is_named(file_, path_); }

bool FolderLock::renew() {
  if (is_in_place()) return true;
  if (!is_named(folder_, path_.parent_path())) return false;
  release();
  return take();
}

}  // namespace cartwright::driver
