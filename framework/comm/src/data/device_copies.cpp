#include "data/device_copies.hpp"

#include <cartwright/detail/backend.hpp>

#include "data/device.hpp"

namespace cartwright::detail {
namespace {

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void copy_word(const DeviceCopies::Copy& copy, std::size_t index) {
  const Runs& runs = copy.runs;
  const std::size_t words = runs.run_bytes / sizeof(Word);
  std::size_t run = index / words;
  std::size_t out = index % words * sizeof(Word);
  std::size_t in = out;
  for (int axis = 0; axis < runs.axes; ++axis) {
    out += run % runs.extents[axis] * runs.to_strides[axis];
    in += run % runs.extents[axis] * runs.from_strides[axis];
    run /= runs.extents[axis];
  }
  *reinterpret_cast<Word*>(copy.ends.to + out) =
      *reinterpret_cast<const Word*>(copy.ends.from + in);
}

template <class Word>
struct CopyWordOfOne {
  DeviceCopies::Copy copy;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t word) const { copy_word<Word>(copy, word); }
};

template <class Word>
struct CopyWordOfSeveral {
  const DeviceCopies::Copy* copies;
  std::size_t count;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t word) const {
    const DeviceCopies::Copy* own = copies;
    for (std::size_t left = count; left > 1; left -= left / 2) {
      if (own[left / 2].first_word <= word) own += left / 2;
    }
    copy_word<Word>(*own, word - own->first_word);
  }
};

/// The widest on which every run starts and ends.
std::size_t word_bytes_for(const std::vector<DeviceCopies::Copy>& copies) {
  std::size_t bits = 0;
  for (const auto& [runs, ends, first_word] : copies) {
    bits |= runs.run_bytes | reinterpret_cast<std::uintptr_t>(ends.to) |
            reinterpret_cast<std::uintptr_t>(ends.from);
    for (int axis = 0; axis < runs.axes; ++axis)
      bits |= runs.to_strides[axis] | runs.from_strides[axis];
  }
  return bits % 8 == 0 ? 8 : bits % 4 == 0 ? 4 : 1;
}

}  // namespace

DeviceCopies::DeviceCopies(std::vector<Copy> copies) : copies_(std::move(copies)) {
  std::erase_if(copies_, [](const Copy& copy) { return copy.runs.bytes() == 0; });
  word_bytes_ = word_bytes_for(copies_);
  for (Copy& copy : copies_) {
    copy.first_word = words_;
    words_ += static_cast<std::int64_t>(copy.runs.bytes() / word_bytes_);
  }
  if (copies_.size() <= 1) return;
  const std::size_t bytes = copies_.size() * sizeof(Copy);
  on_device_ = allocate_on_device(bytes);
  copy_to_device(on_device_.get(), reinterpret_cast<const std::byte*>(copies_.data()), bytes);
}

template <class Word>
void DeviceCopies::launch_with() const {
  constexpr const char* label = "cartwright::comm::copy";
  if (!on_device_) return launch_on({}, label, words_, CopyWordOfOne<Word>{copies_.front()});
  launch_on(
      {}, label, words_,
      CopyWordOfSeveral<Word>{reinterpret_cast<const Copy*>(on_device_.get()), copies_.size()});
}

void DeviceCopies::launch() const {
  if (words_ == 0) return;
  word_bytes_ == 8   ? launch_with<std::uint64_t>()
  : word_bytes_ == 4 ? launch_with<std::uint32_t>()
                     : launch_with<std::uint8_t>();
}

}  // namespace cartwright::detail
