#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/error.hpp>

namespace cartwright::driver {

/// Runs `make` on all ranks, and puts its complaints at `node`.
template <class Make>
auto made_at(const CaseNode& node, const Job& job, const Make& make) {
  std::optional<decltype(make())> made;
  try {
    job.world.fail_together([&] { made = make(); });
  } catch (const InputError& error) {
    node.fail(error.what());
  }
  return *made;
}

}  // namespace cartwright::driver
