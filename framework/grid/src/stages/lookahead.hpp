#pragma once

#include <cartwright/detail/loops.hpp>

#include <cstdint>
#include <functional>
#include <vector>

namespace cartwright::detail {

/// Prefetches the next tile of a blocked pass, a little before each row of the present one. Without
/// it the first step of a tile waits for memory, which then idles during all the others.
class Lookahead {
 public:
  Lookahead();
  Lookahead(const Lookahead&) = delete;
  Lookahead& operator=(const Lookahead&) = delete;
  ~Lookahead() = default;

  /// Forgets what is left, and spreads what is added next over so many updates of cells.
  void restart(std::int64_t updates);

  void add(const void* data, const Layout& layout, int components, int value_bytes, const Box& box);

  /// Makes the loop over `box` do its share.
  [[nodiscard]] LoopTuning tuning_for(const Box& box) const;

 private:
  struct Span {
    std::uintptr_t begin;
    std::uintptr_t end;
  };

  void fetch_for(const Box& rows);

  std::function<void(const Box&)> before_rows_;
  std::vector<Span> spans_;
  std::size_t next_ = 0;
  double updates_ = 1;
  double bytes_per_update_ = 0;
};

}  // namespace cartwright::detail
