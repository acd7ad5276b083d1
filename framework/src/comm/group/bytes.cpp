#include <cartwright/detail/bytes.hpp>

#include <algorithm>

namespace cartwright::detail {

void Bytes::grow(std::size_t count) {
  constexpr std::size_t room_for_a_label = 128;
  const std::size_t capacity = std::max(2 * capacity_, size_ + count + room_for_a_label);
  auto larger = std::make_unique_for_overwrite<std::byte[]>(capacity);
  std::ranges::copy(span(), larger.get());
  data_ = std::move(larger);
  capacity_ = capacity;
}

}  // namespace cartwright::detail
