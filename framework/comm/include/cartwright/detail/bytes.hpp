#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

namespace cartwright::detail {

/// A message that grows. Unlike a vector, it does not first set new bytes to zero.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::span<const std::byte> bytes) { append(bytes.data(), bytes.size()); }
  Bytes(Bytes&& other) noexcept { *this = std::move(other); }
  Bytes& operator=(Bytes&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Bytes() {
    if (capacity_ >= shortest_kept) keep_memory();
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const std::byte> span() const { return {data_.get(), size_}; }

  /// Adds so many bytes, and returns the first.
  std::byte* extend(std::size_t count) {
    if (count > capacity_ - size_) grow(count);
    return data_.get() + std::exchange(size_, size_ + count);
  }
  void append(const void* data, std::size_t count) {
    if (count > 0) std::memcpy(extend(count), data, count);
  }

  /// Moves the last bytes to `data`.
  void take_last(void* data, std::size_t count) {
    size_ -= count;
    if (count > 0) std::memcpy(data, data_.get() + size_, count);
  }

 private:
  static constexpr std::size_t shortest_kept = std::size_t{1} << 15U;

  void grow(std::size_t count);
  void keep_memory() noexcept;

  std::unique_ptr<std::byte[]> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace cartwright::detail
