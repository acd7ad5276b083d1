#include "data/sharing.hpp"

#include <cartwright/comm/checksum.hpp>

#include <algorithm>
#include <cstdint>

namespace cartwright::detail {
namespace {

constexpr int most_guesses = 1000;
constexpr int most_pairs = 1'000'000;

std::uintptr_t first_byte(const Strided& block) {
  return reinterpret_cast<std::uintptr_t>(block.data);
}

/// Up to so many steps of one length.
struct Steps {
  std::size_t stride;
  std::size_t most;
};

/// Whether steps, the longest first, add up to `distance`. All of them together go `reach` far.
bool may_add_up(std::span<const Steps> steps, std::size_t reach, std::size_t distance,
                int& guesses) {
  if (distance > reach) return false;
  if (steps.empty() || ++guesses > most_guesses) return true;
  const auto [stride, most] = steps.front();
  const std::size_t rest = reach - stride * most;
  const std::size_t fewest = distance > rest ? (distance - rest + stride - 1) / stride : 0;
  for (std::size_t count = fewest; count <= std::min(most, distance / stride); ++count) {
    if (may_add_up(steps.subspan(1), rest, distance - count * stride, guesses)) return true;
  }
  return false;
}

Sharing find_sharing(std::span<const Strided> sent, std::span<const Strided> received) {
  struct Stretch {
    const Strided* block;
    std::uintptr_t last;
    bool is_received;
  };
  std::vector<Stretch> stretches;
  for (const bool is_received : {false, true}) {
    for (const Strided& block : is_received ? received : sent) {
      if (block.bytes() > 0) stretches.push_back({&block, last_byte(block), is_received});
    }
  }
  std::ranges::sort(stretches, {}, [](const Stretch& each) { return first_byte(*each.block); });
  Sharing sharing;
  int pairs = 0;
  for (auto a = stretches.begin(); a != stretches.end(); ++a) {
    for (auto b = a + 1; b != stretches.end() && first_byte(*b->block) <= a->last; ++b) {
      if (++pairs > most_pairs) return {true, true};
      if (!a->is_received && !b->is_received) continue;
      bool& found =
          a->is_received && b->is_received ? sharing.among_received : sharing.of_sent_and_received;
      found = found || may_share_bytes(*a->block, *b->block);
    }
  }
  return sharing;
}

std::uint64_t fingerprint_of_blocks(std::span<const Strided> blocks, std::uint64_t hash) {
  for (const Strided& block : blocks) {
    hash = scrambled(hash + first_byte(block));
    for (int axis = 0; axis < block.axes; ++axis)
      hash = scrambled(hash + block.extents[axis]) + block.strides[axis];
  }
  return scrambled(hash + blocks.size());
}

}  // namespace

std::uintptr_t last_byte(const Strided& block) {
  std::uintptr_t last = first_byte(block);
  for (int axis = 0; axis < block.axes; ++axis)
    last += (block.extents[axis] - 1) * block.strides[axis];
  return last;
}

// They do if steps up from the first byte of `a` meet steps down from the last of `b`.
bool may_share_bytes(const Strided& a, const Strided& b) {
  if (a.bytes() == 0 || b.bytes() == 0 || last_byte(b) < first_byte(a)) return false;
  std::vector<Steps> steps;
  std::size_t reach = 0;
  for (const Strided* block : {&a, &b}) {
    for (int axis = 0; axis < block->axes; ++axis) {
      const Steps own{block->strides[axis], block->extents[axis] - 1};
      if (own.stride == 0 || own.most == 0) continue;
      reach += own.stride * own.most;
      const auto alike = std::ranges::find(steps, own.stride, &Steps::stride);
      alike == steps.end() ? steps.push_back(own) : void(alike->most += own.most);
    }
  }
  std::ranges::sort(steps, std::greater(), &Steps::stride);
  int guesses = 0;
  return may_add_up(steps, reach, last_byte(b) - first_byte(a), guesses);
}

// A loop makes the same few calls again and again, and the search takes as long as a short one.
Sharing sharing_of(std::span<const Strided> sent, std::span<const Strided> received) {
  static std::array<std::pair<std::uint64_t, Sharing>, 256> known;
  const std::uint64_t key = fingerprint_of_blocks(received, fingerprint_of_blocks(sent, 1));
  auto& entry = known[key % known.size()];
  if (entry.first != key) entry = {key, find_sharing(sent, received)};
  return entry.second;
}

}  // namespace cartwright::detail
