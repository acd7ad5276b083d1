#pragma once

// The loops over cells on a GPU, where each thread takes a cell.

#include <cartwright/comm/op.hpp>
#include <cartwright/detail/backend.hpp>
#include <cartwright/grid/box.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace cartwright::detail {

/// Where loops over cells are launched: the default instance, except inside `Overlap::run`.
ExecutionSpace current_instance();

/// Part `part` of `parts` nearly equal slabs of `box`.
Box slab_of(const Box& box, int part, int parts);

/// On the current instance, for fewer than 2^31 items.
template <class Body>
void launch(const char* label, std::int64_t count, const Body& body) {
  launch_on(current_instance(), label, static_cast<int>(count), body);
}

/// Divides numbers below 2^31 by multiplying (Granlund and Montgomery, 1994). A GPU's division
/// takes longer than a simple stencil.
class Divisor {
 public:
  explicit Divisor(unsigned divisor)
      : shift_(31 + static_cast<unsigned>(std::bit_width(divisor - 1))),
        factor_(static_cast<unsigned>(((std::uint64_t{1} << shift_) + divisor - 1) / divisor)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int quotient_of(int number) const {
    return static_cast<int>(std::uint64_t{factor_} * static_cast<unsigned>(number) >> shift_);
  }

 private:
  unsigned shift_;
  unsigned factor_;
};

/// A box's cells by their numbers, x fastest.
class NumberedCells {
 public:
  static constexpr std::int64_t most = 1 << 30;

  explicit NumberedCells(const Box& box)
      : first_(box.begin),
        width_(box.extent(0)),
        depth_(box.extent(1)),
        by_width_(width_),
        by_depth_(depth_) {}

  KOKKOS_FORCEINLINE_FUNCTION Cell operator[](int number) const {
    const int row = by_width_.quotient_of(number);
    const int plane = by_depth_.quotient_of(row);
    return {first_.x + (number - row * width_), first_.y + (row - plane * depth_),
            first_.z + plane};
  }

 private:
  Cell first_;
  int width_;
  int depth_;
  Divisor by_width_;
  Divisor by_depth_;
};

/// Calls `use` for parts of `box` that are small enough to number.
template <class Use>
void in_numbered_parts(const Box& box, const Use& use) {
  if (box.size() <= NumberedCells::most) return use(box);
  for (const int half : {0, 1}) in_numbered_parts(slab_of(box, half, 2), use);
}

template <class Body>
struct FlatVisit {
  NumberedCells cells;
  Body body;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int number) const { body(cells[number]); }
};

template <class Body>
void visit_flat(const char* label, const Box& box, const Body& body) {
  in_numbered_parts(box, [&](const Box& part) {
    launch(label, part.size(), FlatVisit<Body>{NumberedCells(part), body});
  });
}

/// A sum that wraps instead of overflowing, a minimum or a maximum.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t fold_words(OpCode fold, std::int64_t a, std::int64_t b) {
  if (fold == OpCode::sum)
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  return (fold == OpCode::min ? b < a : b > a) ? b : a;
}

/// Where the threads of a reduction meet: copies of an accumulator's words in the kernels' memory,
/// which they change atomically. With many copies, few threads wait for each other.
class SharedWords {
 public:
  static constexpr int copies = 128;

  /// `fold` is a sum, a minimum or a maximum, which starts from `identity`.
  SharedWords(int count, OpCode fold, std::int64_t identity);

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t* copy_for(int thread) const {
    return words_ + static_cast<std::ptrdiff_t>(thread % copies) * count_;
  }

  /// All copies folded into one, on the host. It waits for the threads.
  [[nodiscard]] const std::int64_t* folded() const;

 private:
  std::int64_t* words_;
  int count_;
  OpCode fold_;
};

template <class Function, class Accumulator>
struct FlatAccumulate {
  NumberedCells cells;
  int count;
  int threads;
  SharedWords shared;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int thread) const {
    std::int64_t* words = shared.copy_for(thread);
    typename Accumulator::InRegisters own;
    for (int number = thread; number < count; number += threads)
      own.add(Accumulator::term(function(cells[number])), words);
    own.move_to(words);
  }
};

template <class Function, class Accumulator>
void accumulate_flat(const char* label, const Box& box, const Function& function,
                     Accumulator& total) {
  constexpr int least_cells_per_thread = 16;
  constexpr int most_threads = 1 << 18;
  in_numbered_parts(box, [&](const Box& part) {
    const auto count = static_cast<int>(part.size());
    const int threads = std::min(count / least_cells_per_thread + 1, most_threads);
    const SharedWords shared(Accumulator::words, Accumulator::fold, Accumulator::identity);
    launch(label, threads,
           FlatAccumulate<Function, Accumulator>{NumberedCells(part), count, threads, shared,
                                                 function});
    total.merge_words(shared.folded());
  });
}

}  // namespace cartwright::detail
