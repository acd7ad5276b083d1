#include <cartwright/grid/overlap.hpp>

#include <algorithm>
#include <optional>

namespace cartwright {
namespace {

using detail::ExecutionSpace;

constexpr std::int64_t least_cells_per_slab = 1 << 15;

bool launching_aside = false;

const ExecutionSpace& side_instance() {
  static std::optional<ExecutionSpace> instance;
  if (!instance) {
    instance = detail::new_instance();
    Kokkos::push_finalize_hook([] { instance.reset(); });
  }
  return *instance;
}

}  // namespace

Overlap::Overlap() {
  if (detail::on_gpu) detail::wait_for(ExecutionSpace(), "cartwright::grid::begin_overlap");
  ++detail::open_overlaps;
}

Overlap::~Overlap() {
  --detail::open_overlaps;
  if (detail::on_gpu) detail::wait_for(side_instance(), "cartwright::grid::end_overlap");
}

void Overlap::run(const std::function<void()>& launch) const {
  struct Aside {
    bool before = std::exchange(launching_aside, true);
    ~Aside() { launching_aside = before; }
  } const aside;
  launch();
}

ExecutionSpace detail::current_instance() {
  return launching_aside ? side_instance() : ExecutionSpace();
}

void update_during(std::span<Exchange> exchanges, const Grid& grid, const Box& cells,
                   const Box& core, const std::function<void(const Box&)>& update, int most_slabs) {
  const auto all_arrived = [&] {
    bool all = true;
    for (Exchange& exchange : exchanges) all = exchange.test() && all;  // each must move along
    return all;
  };
  if (all_arrived()) {
    if (!cells.empty()) update(cells);
    return;
  }
  if (detail::on_gpu) most_slabs = 1;  // its launch returns at once
  const int axis = grid.dimension() - 1;
  const std::int64_t slabs = std::max<std::int64_t>(
      std::min<std::int64_t>(core.size() / least_cells_per_slab, most_slabs), 1);
  const auto thickness = static_cast<int>((core.extent(axis) + slabs - 1) / slabs);

  Box done = core.with_range(axis, core.begin[axis], core.begin[axis]);
  const Overlap overlap;
  for (bool arrived = false; !arrived && done.end[axis] < core.end[axis]; arrived = all_arrived()) {
    const int top = std::min(done.end[axis] + thickness, core.end[axis]);
    overlap.run([&] { update(core.with_range(axis, done.end[axis], top)); });
    done.end[axis] = top;
  }
  for (Exchange& exchange : exchanges) exchange.wait();
  if (cells.empty()) return;
  for (const Box& box : boxes_around(cells, done)) update(box);
}

}  // namespace cartwright
