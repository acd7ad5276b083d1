#pragma once

// Surroundings that an MPI test sets up and that end with its scope.

#include <cartwright/comm/communicator.hpp>

#include <filesystem>
#include <optional>
#include <string>

namespace cartwright::testing {

/// A new, empty folder that all ranks share. Collective, and so is its end.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Sets an environment variable.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> earlier_;
};

struct DeclaredNodes : ScopedVariable {
  /// By default two nodes, as equal as they can be, or one for a job of one rank.
  DeclaredNodes();
  explicit DeclaredNodes(const std::string& layout) : ScopedVariable("CARTWRIGHT_NODES", layout) {}
};

}  // namespace cartwright::testing
