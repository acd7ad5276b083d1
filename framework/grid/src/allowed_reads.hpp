#pragma once

#include <cartwright/detail/backend.hpp>
#include <cartwright/detail/reads.hpp>
#include <cartwright/stencil.hpp>

#include <vector>

namespace cartwright::detail {

/// The rules of a halo plan's reads, in the kernels' memory.
class AllowedReads {
 public:
  /// `components` has those that may be read at each of the `offsets`; if it is empty, all may.
  explicit AllowedReads(const std::vector<Offset>& offsets = {},
                        const std::vector<std::vector<int>>& components = {});

  [[nodiscard]] const ReadRules* rules() const { return rules_.data(); }

  /// Whether the screen forbids exactly what the rules do.
  [[nodiscard]] bool is_screened() const { return is_screened_; }

 private:
  Kokkos::View<std::uint8_t*, MemorySpace> mask_;
  Kokkos::View<ReadRules, MemorySpace> rules_;
  bool is_screened_ = true;
};

}  // namespace cartwright::detail
