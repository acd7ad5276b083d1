#pragma once

#include "framework/comm/model/serial_model.hpp"

#include <cstddef>

namespace cartwright::testing {

/// Stands in for an unmanaged View with one strided axis, without the time to compile Kokkos.
class StridedWords {
 public:
  using memory_space = Kokkos::HostSpace;
  static constexpr int rank = 1;

  StridedWords(Word* data, std::size_t size, std::size_t stride)
      : data_(data), size_(size), stride_(stride) {}

  [[nodiscard]] Word* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t extent(int /*axis*/) const { return size_; }
  [[nodiscard]] std::size_t stride(int /*axis*/) const { return stride_; }

  [[nodiscard]] StridedWords part(std::size_t first, std::size_t count) const {
    return {data_ + first * stride_, count, stride_};
  }

 private:
  Word* data_;
  std::size_t size_;
  std::size_t stride_;
};

/// Memory for such a buffer, with margins and gaps that show a stray write.
class GuardedWords {
 public:
  GuardedWords(std::size_t size, std::size_t stride)
      : memory_(size * stride + 2 * margin, untouched), size_(size), stride_(stride) {}

  [[nodiscard]] StridedWords view() { return {memory_.data() + margin, size_, stride_}; }

  [[nodiscard]] std::size_t size() const { return size_; }

  void assign(const Words& words) {
    for (std::size_t i = 0; i < size_; ++i) memory_[margin + i * stride_] = words.at(i);
  }

  [[nodiscard]] Words words() const {
    Words result(size_);
    for (std::size_t i = 0; i < size_; ++i) result[i] = memory_[margin + i * stride_];
    return result;
  }

  [[nodiscard]] bool guards_hold() const {
    GuardedWords clean(size_, stride_);
    clean.assign(words());
    return clean.memory_ == memory_;
  }

 private:
  static constexpr std::size_t margin = 4;

  Words memory_;
  std::size_t size_;
  std::size_t stride_;
};

}  // namespace cartwright::testing
