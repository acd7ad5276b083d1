#include "lookahead.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

// A core has few misses in flight, so longer bursts of prefetches stall it.
constexpr int cells_per_burst = 512;

constexpr std::uintptr_t largest_gap = std::uintptr_t{4} * cache_line_bytes;  // within a span
constexpr int into_second_level = 2;

}  // namespace

Lookahead::Lookahead() : before_rows_([this](const Box& rows) { fetch_for(rows); }) {}

void Lookahead::restart(std::int64_t updates) {
  spans_.clear();
  next_ = 0;
  updates_ = static_cast<double>(updates);
  bytes_per_update_ = 0;
}

void Lookahead::add(const void* data, const Layout& layout, int components, int value_bytes,
                    const Box& box) {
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

LoopTuning Lookahead::tuning_for(const Box& box) const {
  if (next_ == spans_.size()) return {.in_a_kernel = true};
  const bool one_row = box.size() == box.extent(0);
  return {.tile_width = one_row ? cells_per_burst : box.extent(0),
          .tile_rows = std::max(1, cells_per_burst / box.extent(0)),
          .in_a_kernel = true,
          .prepare_rows = &before_rows_};
}

void Lookahead::fetch_for(const Box& rows) {
  auto bytes = static_cast<std::int64_t>(bytes_per_update_ * static_cast<double>(rows.size())) + 1;
  while (bytes > 0 && next_ < spans_.size()) {
    Span& span = spans_[next_];
    std::uintptr_t line = span.begin;
    for (; bytes > 0 && line < span.end; line += cache_line_bytes, bytes -= cache_line_bytes) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie beyond the array
      __builtin_prefetch(reinterpret_cast<const void*>(line), 0, into_second_level);
    }
    span.begin = line;
    if (line >= span.end) ++next_;
  }
}

}  // namespace cartwright::detail
