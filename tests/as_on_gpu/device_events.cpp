#include "as_on_gpu/device_events.hpp"

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string_view>

namespace cartwright::testing {
namespace {

DeviceEvents counted;
bool is_copying = false;  // how Kokkos copies differs by version and back end

void count_launch(const char* /*label*/, std::uint32_t /*device*/, std::uint64_t* /*handle*/) {
  if (!is_copying) ++counted.launches;
}

void count_fence(const char* label, std::uint32_t /*device*/, std::uint64_t* /*handle*/) {
  const bool is_for_the_tool = std::string_view(label).starts_with("Kokkos::Tools");
  if (!is_copying && !is_for_the_tool) ++counted.fences;
}

void begin_copy(Kokkos::Tools::SpaceHandle /*to_space*/, const char* /*to_label*/,
                const void* /*to*/, Kokkos::Tools::SpaceHandle /*from_space*/,
                const char* /*from_label*/, const void* /*from*/, std::uint64_t /*bytes*/) {
  ++counted.copies;
  is_copying = true;
}

void count_allocation(Kokkos::Tools::SpaceHandle /*space*/, const char* /*label*/,
                      const void* /*address*/, std::uint64_t /*bytes*/) {
  ++counted.allocations;
}

}  // namespace

/// Kokkos 3.4 does not report a global fence, so the linker sends those calls here.
void count_global_fence() asm("__wrap__ZN6Kokkos5fenceEv");
void count_global_fence() { count_fence("global", 0, nullptr); }

bool DeviceEvents::are_within(const DeviceEvents& most) const {
  return launches <= most.launches && fences <= most.fences && copies <= most.copies &&
         allocations <= most.allocations;
}

std::ostream& operator<<(std::ostream& out, const DeviceEvents& events) {
  return out << events.launches << " launches, " << events.fences << " fences, " << events.copies
             << " copies, " << events.allocations << " allocations";
}

DeviceEvents events_in(const std::function<void()>& work) {
  namespace tools = Kokkos::Tools::Experimental;
  const tools::EventSet before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(count_launch);
  tools::set_begin_parallel_reduce_callback(count_launch);
  tools::set_begin_parallel_scan_callback(count_launch);
  tools::set_begin_fence_callback(count_fence);
  tools::set_begin_deep_copy_callback(begin_copy);
  tools::set_end_deep_copy_callback([] { is_copying = false; });
  tools::set_allocate_data_callback(count_allocation);
  counted = {};
  work();
  tools::set_callbacks(before);
  return counted;
}

}  // namespace cartwright::testing
