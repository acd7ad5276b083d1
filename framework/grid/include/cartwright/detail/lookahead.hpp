#pragma once

#include <cartwright/detail/layout.hpp>
#include <cartwright/detail/stores.hpp>

#include <cstdint>
#include <vector>

namespace cartwright::detail {

/// Prefetches the next tile of a blocked pass, a little before each row of the present one. Without
/// it the first step of a tile waits for memory, which then idles during all the others.
class Lookahead {
 public:
  /// Forgets what is left, and spreads what is added next over so many updates of cells.
  void restart(std::int64_t updates);

  void add(const void* data, const Layout& layout, int components, int value_bytes, const Box& box);

  /// Does the share of so many updates.
  [[gnu::always_inline]] void fetch_for(int updates) {
    if (next_ == spans_.size()) return;
    constexpr int into_second_level = 2;
    Span& span = spans_[next_];
    const std::uintptr_t stop = span.begin + static_cast<int>(bytes_per_update_ * updates) + 1;
    std::uintptr_t line = span.begin;
    // NOLINTBEGIN(performance-no-int-to-ptr): the address may lie beyond the array
    for (; line < stop; line += cache_line_bytes)
      __builtin_prefetch(reinterpret_cast<const void*>(line), 0, into_second_level);
    // NOLINTEND(performance-no-int-to-ptr)
    span.begin = line;
    if (line >= span.end) ++next_;
  }

 private:
  struct Span {
    std::uintptr_t begin;
    std::uintptr_t end;
  };

  std::vector<Span> spans_;
  std::size_t next_ = 0;
  double updates_ = 1;
  double bytes_per_update_ = 0;
};

}  // namespace cartwright::detail
