#include <cartwright/detail/lookahead.hpp>

namespace cartwright::detail {

void Lookahead::restart(std::int64_t updates) {
  spans_.clear();
  next_ = 0;
  updates_ = static_cast<double>(updates);
  bytes_per_update_ = 0;
}

void Lookahead::add(const void* data, const Layout& layout, int components, int value_bytes,
                    const Box& box) {
  constexpr std::uintptr_t largest_gap = std::uintptr_t{4} * cache_line_bytes;  // within a span
  if (box.empty()) return;
  const auto row_bytes = static_cast<std::uintptr_t>(box.extent(0)) * value_bytes;
  for (int component = 0; component < components; ++component) {
    for (int z = box.begin.z; z < box.end.z; ++z) {
      for (int y = box.begin.y; y < box.end.y; ++y) {
        const std::uintptr_t begin = reinterpret_cast<std::uintptr_t>(data) +
                                     layout.index({box.begin.x, y, z}, component) * value_bytes;
        if (spans_.empty() || begin - spans_.back().end > largest_gap)
          spans_.push_back({begin, begin});
        bytes_per_update_ += static_cast<double>(begin + row_bytes - spans_.back().end) / updates_;
        spans_.back().end = begin + row_bytes;
      }
    }
  }
}

}  // namespace cartwright::detail
