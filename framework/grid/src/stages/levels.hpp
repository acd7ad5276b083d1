#pragma once

#include "blocking_model.hpp"
#include "sequence.hpp"

namespace cartwright::detail {

/// Calls that can follow each other on any box, since none reads beyond a cell what another writes.
struct Level {
  std::vector<KernelCall> calls;
  std::vector<Refresh> arriving = {};  // the messages that its rim waits for
  std::vector<Walls> walls = {};       // that later levels read of what it writes

  [[nodiscard]] bool writes(const void* data) const;
  [[nodiscard]] bool reads_around(const void* data) const;
  void update(const Box& box, const LoopTuning& tuning) const;
};

/// The calls of one pass. Walls are set as soon as the cells that they mirror are written, or else
/// before the pass.
struct Levels {
  explicit Levels(const Sequence& sequence);

  std::vector<Storage> streamed;  // the buffers that the pass goes through
  std::vector<Level> levels;
  std::vector<Refresh> first_refreshes;

  void add(KernelCall call);
  [[nodiscard]] int count() const { return static_cast<int>(levels.size()); }
};

/// Aims at what the tile after the one that begins with `first` will be the first to touch, if the
/// tiles follow each other in the `way`.
void aim(Lookahead& lookahead, const Levels& pass, const Tiling& tiling, const Box& first,
         Cell way);

/// Calls `take(depth)` for passes of nearly equal depth, which leave no short one at the end. It
/// returns how many steps it has taken.
void take_in_passes(const Sequence& sequence, std::int64_t steps, int most,
                    const std::function<int(int depth)>& take);

}  // namespace cartwright::detail
