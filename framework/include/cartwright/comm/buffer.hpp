#pragma once

#include <cartwright/detail/backend.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

namespace cartwright {
namespace detail {

/// A strided array of bytes. Its last axis runs fastest on the wire.
struct Strided {
  static constexpr int max_axes = 9;  // a View's eight, and the bytes of one element

  std::byte* data = nullptr;
  int axes = 0;
  std::array<std::size_t, max_axes> extents{};
  std::array<std::size_t, max_axes> strides{};

  void add_axis(std::size_t extent, std::size_t stride) {
    extents[axes] = extent;
    strides[axes++] = stride;
  }
  [[nodiscard]] std::size_t bytes() const;
};

/// What a buffer refers to: pieces that follow each other on the wire.
struct BufferParts {
  std::vector<Strided> pieces;
  bool on_device = false;
  std::shared_ptr<const void> owner;
};

template <class T>
concept KokkosView = Kokkos::is_view<std::remove_cvref_t<T>>::value;

/// A span, or a container that outlives the call.
template <class T>
concept ContiguousRange = std::ranges::contiguous_range<T> && std::ranges::borrowed_range<T>;

template <class Data>
using Element = std::remove_pointer_t<decltype(std::data(std::declval<Data&>()))>;

template <class Data>
concept ReadableData =
    (KokkosView<Data> || ContiguousRange<Data>) && std::is_trivially_copyable_v<Element<Data>>;

template <class Data>
concept WritableData = ReadableData<Data> && !std::is_const_v<Element<Data>>;

template <class Data>
BufferParts describe(const Data& data) {
  constexpr std::size_t element_bytes = sizeof(Element<const Data>);
  // The types Buffer and ConstBuffer keep track of what may be written.
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
  void* address = const_cast<void*>(static_cast<const void*>(std::data(data)));
  BufferParts parts;
  Strided& piece = parts.pieces.emplace_back(Strided{.data = static_cast<std::byte*>(address)});
  if constexpr (KokkosView<Data>) {
    for (int axis = 0; axis < static_cast<int>(Data::rank); ++axis) {
      piece.add_axis(data.extent(axis), data.stride(axis) * element_bytes);
    }
    parts.on_device = !in_host_memory<typename Data::memory_space>;
    parts.owner = std::make_shared<Data>(data);
  } else {
    piece.add_axis(std::size(data), element_bytes);
  }
  piece.add_axis(element_bytes, 1);
  return parts;
}

}  // namespace detail

/// Data to send: a Kokkos View of any layout, which it keeps alive, or a span or container.
/// A View's elements travel in the order of their indices, the last running fastest.
class ConstBuffer {
 public:
  /// An empty block.
  ConstBuffer() = default;

  template <detail::ReadableData Data>
  ConstBuffer(Data&& data) : parts_(detail::describe(data)) {}

  explicit ConstBuffer(detail::BufferParts parts) : parts_(std::move(parts)) {}

  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] const detail::BufferParts& parts() const { return parts_; }

 private:
  detail::BufferParts parts_;
};

/// The same, for data to receive.
class Buffer : public ConstBuffer {
 public:
  Buffer() = default;

  template <detail::WritableData Data>
  Buffer(Data&& data) : ConstBuffer(detail::describe(data)) {}

  explicit Buffer(detail::BufferParts parts) : ConstBuffer(std::move(parts)) {}
};

}  // namespace cartwright
