#pragma once

#include <cartwright/comm/buffer.hpp>
#include <cartwright/comm/request.hpp>
#include <cartwright/detail/layout.hpp>
#include <cartwright/detail/share.hpp>

#include <memory>
#include <vector>

namespace cartwright::detail {

struct HaloState;

/// The padded arrangement of one block's values.
struct BlockLayout {
  BlockLayout(const Box& owned, Cell ghosts, int components, int value_bytes);

  Layout layout;
  Layout for_reads;  // the same, but that a step along an axis that the block lacks leads nowhere
  double bytes;
};

/// One buffer of a field, and the persistent exchanges that are bound to it.
class Storage {
 public:
  Storage() = default;

  /// Zeroes the memory from the threads that will use it.
  Storage(const std::string& name, const BlockLayout& block, int components, int value_bytes);

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Layout& layout_for_reads() const { return layout_for_reads_; }
  [[nodiscard]] const Memory& memory() const { return *allocation_; }

  /// How many views of it exist.
  [[nodiscard]] int views() const { return allocation_->use_count() - 1; }

  /// Copies the first `components` of `box` from another buffer.
  void copy_cells(const Storage& from, const Box& box, int components) const;

  /// The first `components` of `box`, in the order component, z, y, x.
  [[nodiscard]] Buffer cells(const Box& box, int components) const;

  /// No values yet, but keeping the memory alive: add pieces to make a buffer.
  [[nodiscard]] BufferParts empty_parts() const;

  /// `count` components from `first` on, in the order component, z, y, x.
  [[nodiscard]] Strided piece(const Box& box, int first, int count) const;

  struct BoundExchange {
    std::weak_ptr<const HaloState> plan;
    bool forwards;
    std::shared_ptr<Request> request;
  };
  std::vector<BoundExchange> exchanges;

 private:
  std::shared_ptr<const Memory> allocation_;
  std::byte* data_ = nullptr;
  Layout layout_;
  Layout layout_for_reads_;
  std::size_t value_bytes_ = 0;
};

}  // namespace cartwright::detail
