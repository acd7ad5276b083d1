#pragma once

#include <cstdint>
#include <optional>

namespace cartwright {

/// How `iterate` takes several steps in one pass over memory. What is left open is chosen from the
/// caches and the network. No choice changes a bit of the result.
struct Blocking {
  static constexpr int max_depth = 64;

  /// Steps a pass; 1 turns blocking off. Blocks that are too thin for it get fewer.
  std::optional<int> depth = {};

  /// Whether one exchange serves a whole pass. Ranks then repeat the updates of their neighbors'
  /// nearest cells, so the kernel and the walls' conditions get cells that the rank does not own.
  /// Unless `true` vouches for them, it is chosen only if those functions are built in or marked
  /// `pure`, are the same on all ranks, and hold no view, pointer or reference. A field that has a
  /// view out gets none that is wider than its ghosts.
  std::optional<bool> deep_halo = {};

  /// The cache that one thread's tile may fill.
  std::optional<std::int64_t> tile_bytes = {};

  /// Whether `iterate(u, steps, kernel)` does without a second buffer, by storing each step a few
  /// rows and planes further on in the field's own. Even `true` gets that only in 3-D on a CPU,
  /// with whole rows between walls and no view of the field out.
  std::optional<bool> in_place = {};
};

}  // namespace cartwright
