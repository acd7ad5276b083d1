#include "storage.hpp"

#include <cartwright/detail/loops.hpp>
#include <cartwright/detail/reads.hpp>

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

std::byte* align_up(std::byte* address, std::size_t alignment) {
  return address + -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

void ask_for_huge_pages([[maybe_unused]] std::byte* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (on_gpu || bytes < 2 * huge_page_bytes) return;
  std::byte* first = align_up(data, huge_page_bytes);
  madvise(first, (bytes - (first - data)) / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
#endif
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

}  // namespace

BlockLayout::BlockLayout(const Box& owned, Cell ghosts, int components, int value_bytes) {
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

Storage::Storage(const std::string& name, const BlockLayout& block, int components, int value_bytes)
    : layout_(block.layout), layout_for_reads_(block.for_reads), value_bytes_(value_bytes) {
  static std::size_t allocations = 0;
  const std::size_t stagger = allocations++ % stagger_places * stagger_bytes;
  const std::size_t component_bytes = layout_.component_stride * value_bytes_;
  const std::size_t page_bytes = 4096;
  const std::size_t margin =
      value_bytes_ *
      layout_for_reads_.distance(margin_in_rows, margin_across_rows, margin_across_rows);
  allocation_ = std::make_shared<Memory>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::field::" + name),
      margin + page_bytes + stagger + component_bytes * components + margin);
  data_ = align_up(allocation_->data() + margin, page_bytes) + stagger;
  ask_for_huge_pages(data_, component_bytes * components);
  for (int i = 0; i < components; ++i) zero(data_ + i * component_bytes, component_bytes);
}

void Storage::copy_cells(const Storage& from, const Box& box, int components) const {
  cells(box, components).copy_from(ConstBuffer(from.cells(box, components).parts()));
}

Buffer Storage::cells(const Box& box, int components) const {
  BufferParts parts = empty_parts();
  if (!box.empty()) parts.pieces.push_back(piece(box, 0, components));
  return Buffer(std::move(parts));
}

BufferParts Storage::empty_parts() const {
  return {.pieces = {}, .on_device = on_gpu, .owner = allocation_};
}

Strided Storage::piece(const Box& box, int first, int count) const {
  Strided result{.data = data_ + layout_.index(box.begin, first) * value_bytes_};
  result.add_axis(count, layout_.component_stride * value_bytes_);
  result.add_axis(box.extent(2), layout_.z_stride * value_bytes_);
  result.add_axis(box.extent(1), layout_.y_stride * value_bytes_);
  result.add_axis(box.extent(0), value_bytes_);
  result.add_axis(value_bytes_, 1);
  return result;
}

}  // namespace cartwright::detail
