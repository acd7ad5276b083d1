#include "blocks.hpp"

#include <cartwright/grid/for_each_cell.hpp>

#include <algorithm>

namespace cartwright::detail {
namespace {

constexpr int lanes = Slots::lanes;
constexpr int blocks_ahead = 2;

// GCC's own gathers from these loops are slower than single loads.
template <class Real>
void gather_block(const Real* f, const std::uint32_t* outers, const std::uint32_t* upcoming,
                  int count, Real* __restrict block) {
  constexpr int line = 8;
  for (int first = 0; first < count; first += line) {
    prefetch(f + upcoming[first]);
#pragma GCC unroll line
    for (int i = first; i < first + line; ++i) block[i] = f[outers[i]];
  }
}

template <class Real>
void scatter_block(const Real* __restrict block, const std::uint32_t* outers,
                   const std::uint32_t* upcoming, int count, Real* f) {
  constexpr int line = 8;
  for (int first = 0; first < count; first += line) {
    prefetch(f + upcoming[first + line / 2]);
    prefetch(upcoming + count + first);
#pragma GCC unroll line
    for (int i = first; i < first + line; ++i) f[outers[i]] = block[i];
  }
}

template <class Real>
void gather_force(const ForceView<Real>& force, const Slots& slots, std::ptrdiff_t block, int axes,
                  Real* out) {
  for (int lane = 0; lane < lanes; ++lane) {
    const Cell cell =
        slots.owned.cell(std::max<std::int64_t>(slots.cells[block * lanes + lane], 0));
    for (int axis = 0; axis < axes; ++axis) out[axis * lanes + lane] = force(cell, axis);
  }
}

}  // namespace

template <class Real>
void for_each_block(const Populations& flow, const Box& box, Parity now,
                    const ForceView<Real>& force,
                    const std::function<void(const Block<Real>&)>& collide) {
  const Slots& slots = flow.addresses().slots;
  const int axes = flow.grid().dimension();
  const int count = flow.addresses().directions * lanes;
  const std::ptrdiff_t last = flow.parts().all.end[axes - 1] - 1;
  Real* f = flow.data<Real>();
  const int threads = threads_for(box);
  on_threads("cartwright::lbm::collide", threads, [&](int thread) {
    alignas(cache_line_bytes) Real gathered[Addresses::most_directions * lanes];
    alignas(cache_line_bytes) Real pushes[3 * lanes];
    const ForceView<Real> on_lanes{pushes, 0, 0, lanes, {}};
    const auto cut = [&](std::ptrdiff_t part) {
      return box.begin[axes - 1] + box.extent(axes - 1) * part / threads;
    };
    for (std::ptrdiff_t block = cut(thread); block < cut(thread + 1); ++block) {
      if (block == cut(thread) || force.y_stride != 0)
        gather_force(force, slots, block, axes, pushes);
      const std::ptrdiff_t ahead = std::min(block + blocks_ahead, last) * count;
      if (now == Parity::even) {
        collide({f + block * count, f + ahead, on_lanes});
        continue;
      }
      const std::uint32_t* outers = slots.outers + block * count;
      gather_block(f, outers, slots.outers + ahead, count, gathered);
      collide({gathered, f + ahead, on_lanes});
      scatter_block(gathered, outers, slots.outers + ahead, count, f);
    }
  });
}

template void for_each_block(const Populations&, const Box&, Parity, const ForceView<float>&,
                             const std::function<void(const Block<float>&)>&);
template void for_each_block(const Populations&, const Box&, Parity, const ForceView<double>&,
                             const std::function<void(const Block<double>&)>&);

}  // namespace cartwright::detail
