// Kernels on a user's memory. They need rows with unit stride, and margins that a stray read can
// land in. Where either is missing, they run on copies of a tile at a time.

#include "pass.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

/// The part of `box` that a kernel can work on in `values` itself.
Box direct_part(const Box& box, const Storage& values, const Source* read_as) {
  const BlockLayout& block = values.block();
  if (!values.is_foreign()) return box;
  if (block.layout.x_stride != 1) return {};
  if (read_as == nullptr) return box;
  const Layout& layout = block.for_reads;
  const std::array strides{layout.x_stride, layout.y_stride, layout.z_stride};
  const auto outer = static_cast<int>(std::ranges::max_element(strides) - strides.begin());
  const std::ptrdiff_t farthest =
      layout.distance(margin_in_rows, std::max(margin_across_rows, read_as->reach.y),
                      std::max(margin_across_rows, read_as->reach.z));
  const auto layers = static_cast<int>((farthest - 1) / strides[outer] + 1);
  return intersection(box, block.box.with_range(outer, block.box.begin[outer] + layers,
                                                block.box.end[outer] - layers));
}

/// Short rows, so that the lines of a transposed copy stay in the cache until they are used up.
Cell tile_for(const KernelCall& call, const Box& box) {
  const bool has_rows = std::ranges::all_of(
      call.memory, [](const Storage& values) { return values.layout().x_stride == 1; });
  const Cell most = on_gpu || has_rows                   ? Cell{1 << 30, 1 << 30, 1 << 30}
                    : call.pass->grid().dimension() == 3 ? Cell{32, 16, 32}
                                                         : Cell{128, 128, 1};
  return {std::min(most.x, box.extent(0)), std::min(most.y, box.extent(1)),
          std::min(most.z, box.extent(2))};
}

void update_copies(const KernelCall& call, const Box& box) {
  const Cell tile = tile_for(call, box);
  const std::size_t inputs = call.sources.size();
  std::vector<std::optional<Storage>> copies(call.memory.size());
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const Storage& values = call.memory[i];
    if (direct_part(box, values, i < inputs ? &call.sources[i] : nullptr) == box) continue;
    copies[i].emplace("tile", BlockLayout({{}, tile}, i < inputs ? call.sources[i].reach : Cell{},
                                          values.block().components, values.block().value_bytes));
  }
  Box tiles;
  for (int axis = 0; axis < 3; ++axis) tiles.end[axis] = (box.extent(axis) - 1) / tile[axis] + 1;
  std::vector<Source> sources = call.sources;
  std::vector<Target> targets = call.targets;
  for (std::int64_t number = 0; number < tiles.size(); ++number) {
    Box cells;
    for (int axis = 0; axis < 3; ++axis) {
      const int first = box.begin[axis] + tiles.cell(number)[axis] * tile[axis];
      cells = cells.with_range(axis, first, std::min(first + tile[axis], box.end[axis]));
    }
    for (std::size_t i = 0; i < copies.size(); ++i) {
      if (!copies[i]) continue;
      const Storage copy = copies[i]->moved(cells.begin);
      if (i < inputs || call.pass->stage().color)
        copy.copy_cells(call.memory[i], intersection(copy.block().box, call.memory[i].block().box));
      if (i < inputs) {
        sources[i].data = copy.data();
        sources[i].layout = copy.block().for_reads;
      } else {
        targets[i - inputs] = {copy.data(), copy.layout(), copy.block().components};
      }
    }
    if (on_gpu) Kokkos::fence();  // the kernel may run on another instance than the copies
    call.pass->stage().update({sources, targets, call.ticket, call.start}, cells, {});
    if (on_gpu) Kokkos::fence();
    for (std::size_t i = inputs; i < copies.size(); ++i) {
      if (copies[i]) call.memory[i].copy_cells(copies[i]->moved(cells.begin), cells);
    }
  }
}

}  // namespace

void update_foreign(const KernelCall& call, const Box& box, const LoopTuning& tuning) {
  const StageState& stage = call.pass->stage();
  Box direct = box;
  for (std::size_t i = 0; i < call.memory.size(); ++i) {
    const bool may_stray = stage.can_stray && i < call.sources.size();
    direct = direct_part(direct, call.memory[i], may_stray ? &call.sources[i] : nullptr);
  }
  if (!direct.empty())
    stage.update({call.sources, call.targets, call.ticket, call.start}, direct, tuning);
  for (const Box& rest : boxes_around(box, direct)) update_copies(call, rest);
}

}  // namespace cartwright::detail
