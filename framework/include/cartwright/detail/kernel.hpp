#pragma once

// Binds a user's function to its inputs, and runs it with their exchanges overlapped.

#include <cartwright/detail/loops.hpp>
#include <cartwright/grid/input.hpp>
#include <cartwright/grid/near.hpp>

#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace cartwright::detail {

/// One pass of a kernel over the owned cells.
class Pass {
 public:
  /// `output` is null for a reduction.
  Pass(std::vector<AnyInput> inputs, const AnyField* output, bool checks_reads);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass() = default;

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const LoopTuning& tuning() const { return tuning_; }
  [[nodiscard]] const std::vector<AnyInput>& inputs() const { return inputs_; }
  [[nodiscard]] std::vector<Source> sources() const;

  /// Exchanges the inputs and hands `update` each owned cell once, as soon as it can be computed.
  void run(const std::function<void(const Box&)>& update) const;

  /// Prepares for passes in which the first input is the output's other buffer.
  void begin_stepping();

  /// Throws if a checked kernel has read what it may not.
  void report_stray_read() const;

 private:
  void tune(int output_bytes);

  Grid grid_;
  std::vector<AnyInput> inputs_;
  LoopTuning tuning_;
  std::function<void(const Box&)> fill_x_walls_;
  Kokkos::View<StrayRead, MemorySpace> stray_;
};

/// The kernel of `iterate`, without its type.
struct Stepper {
  bool checks_reads;
  std::size_t fingerprint;
  bool has_flat_loops;
  /// Writes a box of the next values, which are laid out like the first source.
  std::function<void(std::span<const Source>, void* next, const Box&, const LoopTuning&)> update;
};

/// Steps the first input `steps` times.
void run_steps(std::vector<AnyInput> inputs, std::int64_t steps, const Stepper& stepper);

/// Throws unless `field` has as many components as a kernel returns.
void check_components(const AnyField& field, int returned);

template <class Function, class Indices, class... Nears>
class Kernel;

/// A function of Nears, as a function of the cell.
template <class Function, std::size_t... I, class... T>
class Kernel<Function, std::index_sequence<I...>, Near<T>...> {
 public:
  static_assert(std::is_invocable_v<const Function&, Near<T>...>,
                "a kernel takes one Near<T> for each input field, with that field's value type");
  using Result = std::decay_t<std::invoke_result_t<const Function&, Near<T>...>>;
  static constexpr bool checks_reads = (Near<T>::checks_reads || ...);

  Kernel(const Function& function, std::span<const Source> sources)
      : function_(function), sources_{sources[I]...} {}

  KOKKOS_FORCEINLINE_FUNCTION Result operator()(Cell cell) const {
    return function_(Near<T>(sources_[I], cell)...);
  }

  /// Asks for the memory that cells a little further on will be the first to read.
  void prefetch(Cell cell) const {
    constexpr std::uintptr_t bytes_ahead = 4096;
    const auto ahead = [&](const Source& source, std::size_t value_bytes) {
      return reinterpret_cast<std::uintptr_t>(source.data) + bytes_ahead +
             (source.layout.index(cell) + source.lead) * value_bytes;
    };
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie beyond the array
    (__builtin_prefetch(reinterpret_cast<const void*>(ahead(sources_[I], sizeof(T)))), ...);
  }

 private:
  Function function_;
  Source sources_[sizeof...(I)];
};

template <class Function, class... Inputs>
using KernelFor =
    Kernel<Function, std::index_sequence_for<Inputs...>, Near<typename Inputs::value_type>...>;

template <class T>
struct Constant {
  T value;
  KOKKOS_FORCEINLINE_FUNCTION T operator()(Cell /*cell*/) const { return value; }
};

template <class T>
struct OwnValue {
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T value) const { return value; }
};

}  // namespace cartwright::detail
