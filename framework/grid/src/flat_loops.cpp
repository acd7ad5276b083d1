#include <cartwright/detail/flat_loops.hpp>

#include <optional>
#include <vector>

namespace cartwright::detail {
namespace {

using Words = Kokkos::View<std::int64_t*, MemorySpace>;

/// Kept from one reduction to the next, since a device allocates slowly.
std::int64_t* room_for_words(std::size_t count) {
  static std::optional<Words> room;
  if (!room) Kokkos::push_finalize_hook([] { room.reset(); });
  if (!room || room->size() < count) room = Words("cartwright::grid::shared_words", count);
  return room->data();
}

struct SetWord {
  std::int64_t* words;
  std::int64_t value;
  KOKKOS_INLINE_FUNCTION void operator()(int i) const { words[i] = value; }
};

struct FoldCopies {
  std::int64_t* words;
  int count;
  OpCode fold;

  KOKKOS_INLINE_FUNCTION void operator()(int word) const {
    std::int64_t total = words[word];
    for (int copy = 1; copy < SharedWords::copies; ++copy)
      total = fold_words(fold, total, words[copy * count + word]);
    words[word] = total;
  }
};

}  // namespace

SharedWords::SharedWords(int count, OpCode fold, std::int64_t identity)
    : words_(room_for_words(static_cast<std::size_t>(count) * copies)), count_(count), fold_(fold) {
  launch("cartwright::grid::clear_words", std::int64_t{count} * copies, SetWord{words_, identity});
}

const std::int64_t* SharedWords::folded() const {
  static std::vector<std::int64_t> on_host;
  on_host.resize(count_);
  launch("cartwright::grid::fold_words", count_, FoldCopies{words_, count_, fold_});
  const ExecutionSpace instance = current_instance();
  Kokkos::deep_copy(instance,
                    Kokkos::View<std::int64_t*, Kokkos::HostSpace>(on_host.data(), count_),
                    Words(words_, count_));
  wait_for(instance, "cartwright::grid::reduced");
  return on_host.data();
}

}  // namespace cartwright::detail
