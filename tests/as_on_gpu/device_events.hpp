#pragma once

#include <functional>
#include <ostream>

namespace cartwright::testing {

/// What takes a GPU's time however small the block is.
struct DeviceEvents {
  int launches = 0;
  int fences = 0;
  int copies = 0;
  int allocations = 0;

  bool operator==(const DeviceEvents&) const = default;
  [[nodiscard]] bool are_within(const DeviceEvents& most) const;
};

std::ostream& operator<<(std::ostream& out, const DeviceEvents& events);

/// Those of this rank during `work`, as Kokkos reports them to a profiling tool.
DeviceEvents events_in(const std::function<void()>& work);

}  // namespace cartwright::testing
