#include "storage.hpp"

#include <cartwright/detail/loops.hpp>
#include <cartwright/detail/reads.hpp>
#include <cartwright/grid/memory.hpp>

#include <sys/mman.h>

#include <cstring>

namespace cartwright::detail {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

// Addresses that are a multiple of this apart compete for the same few places in a cache.
constexpr std::ptrdiff_t conflict_bytes = 1024;

// Successive fields start at different places in a page, so that loads from one are not mistaken
// for stores to the other.
constexpr std::size_t stagger_bytes = std::size_t{9} * cache_line_bytes;
constexpr std::size_t stagger_places = 7;

std::ptrdiff_t round_up(std::ptrdiff_t value, std::ptrdiff_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// A load waits for a recent store to the same place in another page, and rows at the same place
/// compete in the first cache. So large planes are padded until those near a cell lie far apart.
std::ptrdiff_t spread_in_pages(std::ptrdiff_t row_bytes, std::ptrdiff_t plane_bytes) {
  constexpr std::ptrdiff_t page = 4096;
  if (on_gpu || plane_bytes < 32 * page) return plane_bytes;
  const auto crowding = [&](std::ptrdiff_t bytes) {
    double sum = 0;
    for (int planes = 1; planes <= 8; ++planes) {
      for (int rows = -2; rows <= 2; ++rows) {
        const std::ptrdiff_t place = (planes * bytes + rows * row_bytes) % page;
        const auto apart = static_cast<double>(std::min(place, page - place) + cache_line_bytes);
        sum += (planes <= 3 ? 8 : 1) / (apart * apart);
      }
    }
    return sum;
  };
  std::ptrdiff_t best = plane_bytes;
  for (std::ptrdiff_t bytes = best; bytes < plane_bytes + page; bytes += cache_line_bytes) {
    if (crowding(bytes) < crowding(best)) best = bytes;
  }
  return best;
}

std::byte* align_up(std::byte* address, std::size_t alignment) {
  return address + -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

void zero(std::byte* data, std::size_t bytes) {
  if constexpr (on_gpu) {
    Kokkos::deep_copy(Memory(data, bytes), std::byte{0});
  } else {
    const int threads = HostExecutionSpace().concurrency();
    on_threads("cartwright::grid::first_touch", threads, [=](int thread) {
      const std::size_t begin = bytes * thread / threads;
      std::memset(data + begin, 0, bytes * (thread + 1) / threads - begin);
    });
  }
}

void give_back_pages(std::byte* begin, const std::byte* end) {
  std::byte* first = align_up(begin, huge_page_bytes);
  if (end > first) madvise(first, (end - first) / huge_page_bytes * huge_page_bytes, MADV_DONTNEED);
}

struct SwapBytes {
  std::byte* mine;
  std::byte* theirs;
  Layout my_layout;
  Layout their_layout;
  int components;
  int bytes;

  KOKKOS_INLINE_FUNCTION void operator()(Cell cell) const {
    for (int component = 0; component < components; ++component) {
      std::byte* a = mine + my_layout.any_index(cell, component) * bytes;
      std::byte* b = theirs + their_layout.any_index(cell, component) * bytes;
      bytes % 8 == 0 ? swap<std::uint64_t>(a, b)
      : bytes == 4   ? swap<std::uint32_t>(a, b)
                     : swap<std::uint8_t>(a, b);
    }
  }

  template <class Word>
  KOKKOS_INLINE_FUNCTION void swap(std::byte* a, std::byte* b) const {
    for (int at = 0; at < bytes; at += sizeof(Word)) {
      Word kept = 0;
      memcpy(&kept, a + at, sizeof kept);
      memcpy(a + at, b + at, sizeof kept);
      memcpy(b + at, &kept, sizeof kept);
    }
  }
};

}  // namespace

BlockLayout::BlockLayout(const Box& owned, Cell ghosts, int component_count, int bytes_per_value)
    : box(owned), components(component_count), value_bytes(bytes_per_value) {
  for (int axis = 0; axis < 3; ++axis)
    box = box.with_range(axis, owned.begin[axis] - ghosts[axis], owned.end[axis] + ghosts[axis]);
  const std::ptrdiff_t line = cache_line_bytes / value_bytes;
  const auto padded = [&](std::ptrdiff_t values) {
    values = round_up(values, line);
    return values * value_bytes % conflict_bytes == 0 ? values + line : values;
  };
  const auto with_ghosts = [&](int axis) {
    return owned.extent(axis) + std::ptrdiff_t{2} * ghosts[axis];
  };
  // Each row's first owned cell begins a cache line; its lower ghosts end the row before. Padding
  // short rows would waste more than it gains.
  layout.y_stride = with_ghosts(0) < 2 * line ? with_ghosts(0) : padded(with_ghosts(0));
  layout.z_stride = padded(layout.y_stride * with_ghosts(1));
  if (with_ghosts(2) > 1) {
    layout.z_stride =
        spread_in_pages(layout.y_stride * value_bytes, layout.z_stride * value_bytes) / value_bytes;
  }
  const std::ptrdiff_t first_cell = round_up(layout.distance(ghosts.x, ghosts.y, ghosts.z), line);
  layout.component_stride = padded(layout.z_stride * with_ghosts(2) + line);
  const auto with_missing_axes_at = [&](std::ptrdiff_t stride) {
    Layout result = layout;
    if (with_ghosts(2) == 1) result.z_stride = stride;
    if (with_ghosts(2) == 1 && with_ghosts(1) == 1) result.y_stride = stride;
    result.shift = first_cell - result.distance(owned.begin.x, owned.begin.y, owned.begin.z);
    return result;
  };
  for_reads = with_missing_axes_at(0);
  layout = with_missing_axes_at(layout.component_stride);  // for view(x, y, component)
  bytes = static_cast<double>(layout.component_stride) * components * value_bytes;
}

BlockLayout::BlockLayout(const Box& all, int dimension,
                         const std::array<std::ptrdiff_t, 4>& strides, int component_count,
                         int bytes_per_value)
    : box(all), components(component_count), value_bytes(bytes_per_value) {
  const auto with_missing_axes_at = [&](std::ptrdiff_t stride) {
    Layout result{.y_stride = dimension > 1 ? strides[1] : stride,
                  .z_stride = dimension > 2 ? strides[2] : stride,
                  .component_stride = strides[3],
                  .x_stride = strides[0]};
    result.shift = -result.any_index(box.begin);
    return result;
  };
  for_reads = with_missing_axes_at(0);
  layout = with_missing_axes_at(strides[3]);
  std::ranges::stable_sort(order, std::greater{}, [&](int axis) { return strides[axis]; });
}

Storage::Storage(const std::string& name, const BlockLayout& block, Start start)
    : block_(std::make_shared<BlockLayout>(block)),
      exchanges_(std::make_shared<std::vector<BoundExchange>>()) {
  static std::size_t allocations = 0;
  const std::size_t stagger = allocations++ % stagger_places * stagger_bytes;
  const std::size_t component_bytes = block.layout.component_stride * block.value_bytes;
  const std::size_t all_bytes = component_bytes * block.components;
  const std::size_t page_bytes = 4096;
  const std::size_t margin =
      block.value_bytes *
      block.for_reads.distance(margin_in_rows, margin_across_rows, margin_across_rows);
  allocation_ = std::make_shared<Memory>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::field::" + name),
      margin + page_bytes + stagger + all_bytes + margin);
  data_ = align_up(allocation_->data() + margin, page_bytes) + stagger;
  ask_for_huge_pages(data_, all_bytes);
  if (start == Start::untouched) return;
  for (int i = 0; i < block.components; ++i) zero(data_ + i * component_bytes, component_bytes);
}

Storage::Storage(const Memory& memory, const BlockLayout& block)
    : allocation_(std::make_shared<Memory>(memory)),
      block_(std::make_shared<BlockLayout>(block)),
      exchanges_(std::make_shared<std::vector<BoundExchange>>()),
      data_(memory.data()),
      is_foreign_(true) {}

Storage Storage::moved(Cell distance) const {
  BlockLayout block = *block_;
  for (Layout* layout : {&block.layout, &block.for_reads})
    layout->shift -= layout->any_index(distance) - layout->shift;
  for (int axis = 0; axis < 3; ++axis) {
    block.box.begin[axis] += distance[axis];
    block.box.end[axis] += distance[axis];
  }
  Storage result = *this;
  result.block_ = std::make_shared<BlockLayout>(block);
  return result;
}

Storage Storage::frame(const Box& box, Cell offset) const {
  BlockLayout block = *block_;
  block.box = box;
  Storage result = *this;
  result.block_ = std::make_shared<BlockLayout>(block);
  result.exchanges_ = std::make_shared<std::vector<BoundExchange>>();
  result.data_ += layout().distance(offset.x, offset.y, offset.z) * block.value_bytes;
  return result;
}

void Storage::take_over(const Storage& from, const Storage& frame) const {
  const Box box = intersection(from.block().box, frame.block().box);
  const auto address = [](const Storage& of, Cell cell, int component) {
    return of.data_ + of.layout().index(cell, component) * of.block().value_bytes;
  };
  const std::size_t row_bytes = static_cast<std::size_t>(box.extent(0)) * block_->value_bytes;
  std::byte* zeroed = data_;
  const auto zero_up_to = [&](std::byte* end) {
    std::memset(zeroed, 0, end - zeroed);
    zeroed = end;
  };
  for (int component = 0; component < block_->components; ++component) {
    for (int z = box.begin.z; z < box.end.z; ++z) {
      for (int y = box.begin.y; y < box.end.y; ++y) {
        zero_up_to(address(frame, {box.begin.x, y, z}, component));
        std::memcpy(zeroed, address(from, {box.begin.x, y, z}, component), row_bytes);
        zeroed += row_bytes;
      }
      give_back_pages(from.data_, address(from, {box.begin.x, box.end.y - 1, z}, component));
    }
  }
  zero_up_to(data_ + layout().component_stride * block_->components * block_->value_bytes);
}

void Storage::copy_cells(const Storage& from, const Box& box) const {
  cells(box).copy_from(ConstBuffer(from.cells(box).parts()));
}

void Storage::swap_cells(const Storage& other, const Box& box) const {
  visit_cells("cartwright::grid::swap", box,
              SwapBytes{data_, other.data_, layout(), other.layout(), block_->components,
                        block_->value_bytes});
}

Buffer Storage::cells(const Box& box) const {
  BufferParts parts = empty_parts();
  if (!box.empty()) parts.pieces.push_back(piece(box, 0, block_->components, {3, 2, 1, 0}));
  return Buffer(std::move(parts));
}

BufferParts Storage::empty_parts() const {
  return {.pieces = {}, .on_device = on_gpu, .owner = allocation_};
}

Strided Storage::piece(const Box& box, int first, int count,
                       const std::array<int, 4>& order) const {
  const Layout& steps = layout();
  const std::array strides{steps.x_stride, steps.y_stride, steps.z_stride, steps.component_stride};
  const int bytes = block_->value_bytes;
  Strided result{.data = data_ + steps.any_index(box.begin, first) * bytes};
  for (const int axis : order)
    result.add_axis(axis == 3 ? count : box.extent(axis), strides[axis] * bytes);
  result.add_axis(bytes, 1);
  return result;
}

}  // namespace cartwright::detail

void cartwright::ask_for_huge_pages([[maybe_unused]] void* data,
                                    [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  using detail::huge_page_bytes;
  if (detail::on_gpu || bytes < 2 * huge_page_bytes) return;
  auto* begin = static_cast<std::byte*>(data);
  std::byte* first = detail::align_up(begin, huge_page_bytes);
  madvise(first, (bytes - (first - begin)) / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
#endif
}
