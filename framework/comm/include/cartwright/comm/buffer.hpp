#pragma once

// A buffer is a Kokkos View of any rank and layout, a span, a container or a single value, with
// trivially copyable elements. A View's elements travel in the order of their indices, the last
// running fastest, so the two ends of a message may differ in layout.

#include <cartwright/detail/data.hpp>

#include <concepts>
#include <functional>
#include <initializer_list>
#include <vector>

namespace cartwright {

/// A parameter that takes any buffer to send. It is valid during the call only.
class ConstBufferRef : public detail::DataRef {
 public:
  /// No data, for a rank whose buffer the call does not use.
  ConstBufferRef() = default;

  /// Refers to `data`. A temporary is kept as long as a request needs it.
  template <detail::ReadableData Data>
    requires(!std::derived_from<detail::Bare<Data>, DataRef>)
  ConstBufferRef(Data&& data) : DataRef(to<Data>(data)) {}
};

/// The same, for a buffer to receive into.
class BufferRef : public detail::DataRef {
 public:
  /// No data, for a rank whose buffer the call does not use.
  BufferRef() = default;

  /// Refers to `data`, which must be writable.
  template <detail::WritableData Data>
    requires(!std::derived_from<detail::Bare<Data>, DataRef>)
  BufferRef(Data&& data) : DataRef(to<Data>(data)) {}
};

namespace detail {

/// A buffer to receive into whose length, or first extent, is yet to be set.
struct FittedBuffer {
  template <Resizable Data>
  explicit FittedBuffer(Data& data)
      : row_bytes(detail::row_bytes(data)), with_rows([&data](std::size_t rows) {
          set_rows(data, rows);
          return BufferRef(data);
        }) {}

  std::size_t row_bytes;
  std::function<BufferRef(std::size_t rows)> with_rows;
};

}  // namespace detail

/// A buffer to send that can be stored, as in the lists of `alltoallw`. It keeps a View alive.
class ConstBuffer {
 public:
  /// An empty block.
  ConstBuffer() = default;

  /// Refers to `data`. A container must outlive this.
  template <detail::ReadableData Data>
  ConstBuffer(Data&& data) : parts_(detail::DataRef::to<Data>(data).parts(/*keep=*/true)) {}

  /// For the library.
  explicit ConstBuffer(detail::BufferParts parts) : parts_(std::move(parts)) {}

  /// Of all elements, without the gaps between them.
  [[nodiscard]] std::size_t bytes() const { return parts_.bytes(); }
  /// Packs the elements into `bytes()` bytes of host memory, in the order in which they travel.
  void copy_to(std::byte* packed) const;
  /// For the library.
  [[nodiscard]] const detail::BufferParts& parts() const { return parts_; }

 private:
  detail::BufferParts parts_;
};

/// The same, for a buffer to receive into.
class Buffer : public ConstBuffer {
 public:
  /// An empty block.
  Buffer() = default;

  /// Refers to `data`, which must be writable. A container must outlive this.
  template <detail::WritableData Data>
  Buffer(Data&& data) : ConstBuffer(detail::DataRef::to<Data>(data).parts(/*keep=*/true)) {}

  /// For the library.
  explicit Buffer(detail::BufferParts parts) : ConstBuffer(std::move(parts)) {}

  /// Sets the elements from `bytes()` bytes of host memory. On a device, a kernel may still be
  /// doing so when this returns.
  void copy_from(const std::byte* packed) const;
  /// Sets them from a buffer of the same shape in the same memory space.
  void copy_from(const ConstBuffer& other) const;
};

/// A parameter that takes ranks as any buffer of `int`, or in braces. It is valid during the call
/// only.
class RanksRef : public detail::DataRef {
 public:
  /// As in `{0, 2}`.
  RanksRef(std::initializer_list<int> ranks) : DataRef(to<std::initializer_list<int>&>(ranks)) {
    object = nullptr;  // the list's elements outlive this call, but the list does not
  }

  /// Refers to `ranks`.
  template <detail::ReadableData Data>
    requires std::same_as<const detail::Element<Data>, const int>
  RanksRef(Data&& ranks) : DataRef(to<Data>(ranks)) {}
};

/// Cuts a buffer into blocks of unequal length, counted in elements.
class Counts {
 public:
  /// No blocks, for a rank whose counts the call does not use.
  Counts() = default;
  /// As in `{2, 0, 5}`. The blocks follow each other without gaps.
  Counts(std::initializer_list<std::int64_t> counts) : counts_(counts) {}

  /// The blocks follow each other without gaps.
  template <std::ranges::common_range Range>
    requires std::integral<std::ranges::range_value_t<Range>>
  Counts(const Range& counts) : counts_(std::begin(counts), std::end(counts)) {}

  /// The same from a View on the host.
  template <detail::KokkosView View>
    requires(std::integral<typename View::non_const_value_type> &&
             static_cast<int>(View::rank) == 1 && detail::is_host_view<View>)
  Counts(const View& counts) : counts_(counts.size()) {
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] = counts(i);
  }

  /// The same blocks, each beginning at its displacement.
  [[nodiscard]] Counts placed_at(const Counts& displacements) const {
    Counts placed = *this;
    placed.displacements_ = displacements.counts_;
    return placed;
  }

  /// The length of each block.
  [[nodiscard]] const std::vector<std::int64_t>& counts() const { return counts_; }

  /// Empty unless `placed_at` gave them.
  [[nodiscard]] const std::vector<std::int64_t>& displacements() const { return displacements_; }

 private:
  std::vector<std::int64_t> counts_;
  std::vector<std::int64_t> displacements_;
};

}  // namespace cartwright
