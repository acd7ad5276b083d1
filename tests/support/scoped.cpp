#include "support/scoped.hpp"

#include "support/world.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace cartwright::testing {
namespace {

std::string two_nodes(int ranks) {
  if (ranks == 1) return "1x1";
  return "1x" + std::to_string(ranks - ranks / 2) + "+1x" + std::to_string(ranks / 2);
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "cartwright-test-XXXXXX";
  world().fail_together([&] {
    if (world().rank() == 0 && mkdtemp(name.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), name);
    }
  });
  world().bcast(name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  MPI_Barrier(MPI_COMM_WORLD);
  std::error_code ignored;
  if (world().rank() == 0) std::filesystem::remove_all(path_, ignored);
}

DeclaredNodes::DeclaredNodes() : DeclaredNodes(two_nodes(world().size())) {}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  if (const char* earlier = std::getenv(name)) earlier_ = earlier;
  setenv(name, value.c_str(), /*overwrite=*/1);
}

ScopedVariable::~ScopedVariable() {
  if (earlier_) {
    setenv(name_, earlier_->c_str(), /*overwrite=*/1);
  } else {
    unsetenv(name_);
  }
}

}  // namespace cartwright::testing
