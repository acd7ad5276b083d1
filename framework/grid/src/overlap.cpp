#include <cartwright/grid/overlap.hpp>

#include "data/device.hpp"

#include <optional>

namespace cartwright {
namespace {

using detail::ExecutionSpace;

int open_overlaps = 0;
bool launching_aside = false;

const ExecutionSpace& side_instance() {
  static std::optional<ExecutionSpace> instance;
  if (!instance) {
    instance = detail::new_instance();
    Kokkos::push_finalize_hook([] { instance.reset(); });
  }
  return *instance;
}

}  // namespace

Overlap::Overlap() {
  if (detail::on_gpu) ExecutionSpace().fence();
  ++open_overlaps;
}

Overlap::~Overlap() {
  --open_overlaps;
  if (detail::on_gpu) side_instance().fence();
}

void Overlap::run(const std::function<void()>& launch) const {
  struct Aside {
    bool before = std::exchange(launching_aside, true);
    ~Aside() { launching_aside = before; }
  } const aside;
  launch();
}

ExecutionSpace detail::current_instance() {
  return launching_aside ? side_instance() : ExecutionSpace();
}

void detail::fence_device() { open_overlaps > 0 ? ExecutionSpace().fence() : Kokkos::fence(); }

}  // namespace cartwright
