#include <cartwright/grid/memory.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace cartwright {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The number after the word `key` in a file, or its first number if `key` is empty.
double read_number(const std::filesystem::path& path, const std::string& key, double otherwise) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  double number = 0;
  return file >> number ? number : otherwise;
}

/// Batch systems and containers limit memory through a control group or any of its parents.
double room_in_control_groups() {
  double room = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool version_2 = line.starts_with("0::");
    if (!version_2 && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);;
         group = group.parent_path()) {
      const auto folder = root / group;
      const double limit =
          read_number(folder / (version_2 ? "memory.max" : "memory.limit_in_bytes"), "", unlimited);
      const double used = read_number(folder / "memory.stat", version_2 ? "anon" : "total_rss", 0);
      room = std::min(room, limit - used);
      if (!group.has_relative_path()) break;
    }
  }
  return room;
}

}  // namespace

double available_memory() {
  return std::min(1024 * read_number("/proc/meminfo", "MemAvailable:", unlimited),
                  room_in_control_groups());
}

}  // namespace cartwright
