#pragma once

#include <cartwright/comm/buffer.hpp>
#include <cartwright/comm/request.hpp>
#include <cartwright/detail/layout.hpp>
#include <cartwright/detail/share.hpp>

#include <array>
#include <memory>
#include <vector>

namespace cartwright::detail {

struct HaloState;

/// The arrangement of one block's values.
struct BlockLayout {
  /// The library's own, which is padded.
  BlockLayout(const Box& owned, Cell ghosts, int component_count, int bytes_per_value);

  /// A user's, whose `strides` are those of x, y, z and the components.
  BlockLayout(const Box& all, int dimension, const std::array<std::ptrdiff_t, 4>& strides,
              int component_count, int bytes_per_value);

  Box box;  // with the ghosts
  int components;
  int value_bytes;
  Layout layout;
  Layout for_reads;  // the same, but that a step along an axis that the block lacks leads nowhere
  std::array<int, 4> order = {3, 2, 1, 0};  // of the axes and the components, the slowest first
  double bytes = 0;
};

/// One buffer of a field, and the persistent exchanges that are bound to it. Copies share both.
class Storage {
 public:
  Storage() = default;

  enum class Start { zeroed, untouched };

  /// Memory is zeroed from the threads that will use it.
  Storage(const std::string& name, const BlockLayout& block, Start start = Start::zeroed);

  /// In a user's memory.
  Storage(const Memory& memory, const BlockLayout& block);

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] const BlockLayout& block() const { return *block_; }
  [[nodiscard]] const Layout& layout() const { return block_->layout; }
  [[nodiscard]] const Memory& memory() const { return *allocation_; }

  /// Whether it is a user's, and so has no margins and maybe any strides.
  [[nodiscard]] bool is_foreign() const { return is_foreign_; }

  /// Whether something else than the library may look at it.
  [[nodiscard]] bool is_viewed() const {
    return is_foreign_ || (allocation_ && allocation_->use_count() > 1);
  }

  /// The same memory, for the cells that lie `distance` further.
  [[nodiscard]] Storage moved(Cell distance) const;

  /// The cells of `box`, in the memory of those that lie `offset` further.
  [[nodiscard]] Storage frame(const Box& box, Cell offset) const;

  /// Zeroes this untouched memory, and gives its `frame` the cells of `from`, whose pages go back
  /// to the system meanwhile. So the two never take memory together. On a CPU.
  void take_over(const Storage& from, const Storage& frame) const;

  /// Copies `box` from another buffer.
  void copy_cells(const Storage& from, const Box& box) const;

  /// Trades the values in `box` with another buffer's.
  void swap_cells(const Storage& other, const Box& box) const;

  /// In the order component, z, y, x.
  [[nodiscard]] Buffer cells(const Box& box) const;

  /// No values yet, but keeping the memory alive: add pieces to make a buffer.
  [[nodiscard]] BufferParts empty_parts() const;

  /// `count` components from `first` on, with x, y, z and the components as 0 to 3 in `order`.
  [[nodiscard]] Strided piece(const Box& box, int first, int count,
                              const std::array<int, 4>& order) const;

  struct BoundExchange {
    std::weak_ptr<const HaloState> plan;
    bool forwards;
    std::shared_ptr<Request> request;
  };
  [[nodiscard]] std::vector<BoundExchange>& exchanges() const { return *exchanges_; }

 private:
  std::shared_ptr<const Memory> allocation_;
  std::shared_ptr<const BlockLayout> block_;
  std::shared_ptr<std::vector<BoundExchange>> exchanges_;
  std::byte* data_ = nullptr;
  bool is_foreign_ = false;
};

}  // namespace cartwright::detail
