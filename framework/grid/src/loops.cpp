#include <cartwright/detail/storing_loops.hpp>

namespace cartwright::detail {

int threads_worth(const Box& box) {
  constexpr std::int64_t cells_per_thread = 4096;
  return static_cast<int>(std::clamp<std::int64_t>(box.size() / cells_per_thread, 1, 1 << 20));
}

int threads_for(const Box& box) {
  const int worth = threads_worth(box);
  return worth == 1 ? 1 : std::min(worth, HostExecutionSpace().concurrency());
}

void on_threads(const char* label, int parts, const std::function<void(int)>& work) {
  if (parts == 1) return work(0);
  Kokkos::parallel_for(label, Range<HostExecutionSpace>(0, parts).set_chunk_size(1),
                       [&](std::int64_t part) { work(static_cast<int>(part)); });
  HostExecutionSpace().fence();
}

void visit_in_turn(const Box& box, const std::function<void(Cell)>& visit) {
  for (std::int64_t i = 0; i < box.size(); ++i) visit(box.cell(i));
}

void visit_rows_in_turn(const Box& box, const LoopTuning& tuning,
                        const std::function<void(const Box&)>& visit) {
  walk_rows(box, tuning, 1, [&](int begin, int end, int y, int z, int /*planes*/) {
    visit({{begin, y, z}, {end, y + 1, z + 1}});
  });
}

Box slab_of(const Box& box, int part, int parts) {
  // The outermost axis that can be shared fairly keeps a slab's memory together.
  int axis = 2;
  while (axis > 0 && box.extent(axis) < 4 * parts && box.extent(axis) % parts != 0 &&
         box.extent(axis) < std::max(box.extent(axis - 1), box.extent(0))) {
    --axis;
  }
  const auto cut = [&](std::int64_t i) {
    return box.begin[axis] + static_cast<int>(box.extent(axis) * i / parts);
  };
  return box.with_range(axis, cut(part), cut(part + 1));
}

}  // namespace cartwright::detail
