#include "allowed_reads.hpp"

#include <cartwright/detail/kernel.hpp>

#include <algorithm>

namespace cartwright::detail {
namespace {

struct Read {
  Cell offset;
  int component;
};

std::vector<Read> list_reads(const std::vector<Offset>& offsets,
                             const std::vector<std::vector<int>>& components) {
  std::vector<Read> reads;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    Cell offset;
    for (int axis = 0; axis < std::ssize(offsets[i]); ++axis) offset[axis] = offsets[i][axis];
    for (const int component : components.empty() ? std::vector{0} : components[i])
      reads.push_back({offset, component});
  }
  return reads;
}

/// It lets all of `reads` pass.
ReadScreen screen_for(const std::vector<Read>& reads, bool lists_components) {
  ReadScreen screen{};
  std::ranges::fill(screen.offsets, ~0U);
  if (lists_components) std::ranges::fill(screen.components, ~0U);
  screen.offsets[ReadScreen::row_of(0, 0)] &= ~(1U << ReadScreen::place_of(0));
  screen.components[ReadScreen::direction_of(0, 0, 0)] = 0;
  for (const auto& [offset, component] : reads) {
    const auto [x, y, z] = offset;
    screen.offsets[ReadScreen::row_of(y, z)] &= ~(1U << ReadScreen::place_of(x));
    screen.components[ReadScreen::direction_of(x, y, z)] &= ~(1U << ReadScreen::place(component));
  }
  return screen;
}

}  // namespace

AllowedReads::AllowedReads(const std::vector<Offset>& offsets,
                           const std::vector<std::vector<int>>& components)
    : rules_("cartwright::grid::read_rules") {
  const std::vector<Read> reads = list_reads(offsets, components);
  ReadRules rules{.offsets = {{0, 0, 0}, {1, 1, 1}},
                  .listed_components = components.empty() ? 0 : 1,
                  .mask = nullptr,
                  .screen = screen_for(reads, !components.empty())};
  for (const auto& [offset, component] : reads) {
    for (int axis = 0; axis < 3; ++axis) {
      rules.offsets.begin[axis] = std::min(rules.offsets.begin[axis], offset[axis]);
      rules.offsets.end[axis] = std::max(rules.offsets.end[axis], offset[axis] + 1);
    }
    if (!components.empty())
      rules.listed_components = std::max(rules.listed_components, component + 1);
  }
  const Kokkos::View<std::uint8_t*, Kokkos::HostSpace> mask(
      "cartwright::grid::read_mask", rules.offsets.size() * std::max(1, rules.listed_components));
  for (const auto& [offset, component] : reads) mask(rules.index_of(offset, component)) = 1;

  // The screen cannot tell far offsets apart, nor high components, nor offsets of one direction
  // that differ in their components.
  rules.mask = mask.data();
  for (const auto& [offset, listed] : reads) {
    const auto [x, y, z] = offset;
    is_screened_ &= std::max({std::abs(x), std::abs(y), std::abs(z)}) <= ReadScreen::radius;
    for (int component = 0; component < static_cast<int>(ReadScreen::places); ++component)
      is_screened_ &=
          rules.allow(offset, component) == (rules.screen.forbids(x, y, z, component) == 0);
  }
  is_screened_ &= rules.listed_components < static_cast<int>(ReadScreen::places);

  mask_ = Kokkos::create_mirror_view_and_copy(MemorySpace(), mask);
  rules.mask = mask_.data();
  Kokkos::deep_copy(rules_, Kokkos::View<const ReadRules, Kokkos::HostSpace>(&rules));
}

void find_stray_read(StrayRead& stray, const Box& box, const std::function<void(Cell)>& repeat) {
  const auto is_known = [&] {
    return Kokkos::atomic_fetch_add(&stray.input, 0) != StrayRead::none;
  };
  for (std::int64_t i = 0; i < box.size() && !is_known(); ++i) repeat(box.cell(i));
  Kokkos::atomic_compare_exchange(&stray.input, int{StrayRead::none}, int{StrayRead::unknown});
}

}  // namespace cartwright::detail
