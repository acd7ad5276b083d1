#pragma once

// Binds a user's function to its inputs.

#include <cartwright/detail/storing_loops.hpp>
#include <cartwright/grid/input.hpp>
#include <cartwright/grid/near.hpp>

#include <functional>
#include <span>
#include <utility>

namespace cartwright::detail {

/// Calls `repeat` for cells of `box`, of which one has read what it may not, until `stray` is set.
void find_stray_read(StrayRead& stray, const Box& box, const std::function<void(Cell)>& repeat);

template <class Function, class... T>
concept TakesPlainValues =
    requires { &Function::operator(); } && std::is_invocable_v<const Function&, T...>;

template <class Input>
using NearOf = Near<typename Input::value_type>;

template <class Input>
inline constexpr bool is_planned = std::is_same_v<Input, PlannedInput<typename Input::value_type>>;

template <class Function, class Indices, class... Inputs>
class Kernel;

/// A function of Nears, as a function of the cell.
template <class Function, std::size_t... I, class... Inputs>
class Kernel<Function, std::index_sequence<I...>, Inputs...> {
 public:
  using Result = std::decay_t<std::invoke_result_t<const Function&, NearOf<Inputs>...>>;
  static constexpr bool can_stray = !TakesPlainValues<Function, typename Inputs::value_type...>;

  Kernel(const Function& function, std::span<const Source> sources)
      : function_(function), sources_{sources[I]...} {}

  /// Names a stray read at once.
  KOKKOS_FORCEINLINE_FUNCTION Result operator()(Cell cell) const {
    if (on_gpu && is_screened()) {
      std::uint32_t strayed = 0;
      const Result result = function_(NearOf<Inputs>(
          sources_[I], cell, {&sources_[I].rules->screen, &strayed, is_planned<Inputs>})...);
      if (strayed == 0) return result;
    }
    return function_(NearOf<Inputs>(sources_[I], cell)...);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_screened() const {
    return (sources_[I].is_screened && ...);
  }

  /// Calls `loop(function of the cell)`, and returns how many cells made a stray read, modulo 2^32.
  template <class Loop>
  [[nodiscard]] CARTWRIGHT_FLATTENED std::uint32_t screened(const Loop& loop) const {
    // No store can change these copies, and the compiler makes only the words that are used.
    const Kernel& kernel = borrowed(*this);
    const ReadScreen screens[] = {sources_[I].rules->screen...};
    std::uint32_t strays = 0;
    loop(Screened{kernel, screens, strays});
    return strays;
  }

  void find_stray_read(const Box& box) const {
    detail::find_stray_read(*sources_[0].stray, box, [&](Cell cell) { checked(cell); });
  }

  [[gnu::noinline]] Result checked(Cell cell) const { return (*this)(cell); }

  /// Asks for the memory that cells a little further on will be the first to read. GCC drops a
  /// call that only prefetches, unless it is inlined early.
  [[gnu::always_inline]] void prefetch(Cell cell) const {
    (prefetch_from(sources_[I], cell, sizeof(typename Inputs::value_type)), ...);
  }

 private:
  /// A second component is most often an older level, which is read in the cell's own plane.
  [[gnu::always_inline]] static void prefetch_from(const Source& source, Cell cell,
                                                   std::size_t value_bytes) {
    constexpr std::uintptr_t bytes_ahead = 4096;
    const std::uintptr_t own = reinterpret_cast<std::uintptr_t>(source.data) + bytes_ahead +
                               source.layout.index(cell) * value_bytes;
    // NOLINTBEGIN(performance-no-int-to-ptr): the addresses may lie beyond the array
    __builtin_prefetch(reinterpret_cast<const void*>(own + source.lead * value_bytes));
    if (source.last_component > 0)
      __builtin_prefetch(
          reinterpret_cast<const void*>(own + source.layout.component_stride * value_bytes));
    // NOLINTEND(performance-no-int-to-ptr)
  }

  struct Screened {
    const Kernel& kernel;
    const ReadScreen* screens;
    std::uint32_t& strays;

    CARTWRIGHT_FLATTENED Result operator()(Cell cell) const {
      std::uint32_t strayed = 0;
      const Result result = kernel.function_(
          NearOf<Inputs>(kernel.sources_[I], cell, {&screens[I], &strayed, is_planned<Inputs>})...);
      strays += strayed != 0 ? 1 : 0;  // compilers move a sum out of a loop, but not an `or`
      return result;
    }

    /// The same for the cell that lies `x` beyond `first`, and so many `planes` above it.
    CARTWRIGHT_FLATTENED Result operator()(Cell first, std::ptrdiff_t x, int planes) const {
      const Cell cell{first.x + static_cast<int>(x), first.y, first.z + planes};
      std::uint32_t strayed = 0;
      const Result result = kernel.function_(
          NearOf<Inputs>(kernel.sources_[I], cell, {&screens[I], &strayed, is_planned<Inputs>},
                         static_cast<const typename Inputs::value_type*>(kernel.sources_[I].data) +
                             kernel.sources_[I].layout.index(first) + x,
                         planes)...);
      strays += strayed != 0 ? 1 : 0;
      return result;
    }

    [[gnu::always_inline]] void prefetch(Cell cell) const { kernel.prefetch(cell); }
  };

  Function function_;
  Source sources_[sizeof...(I)];
};

template <class Function, class... Inputs>
using KernelFor = Kernel<Function, std::index_sequence_for<Inputs...>, Inputs...>;

/// Callers compile nothing more unless it holds, so that its message is the only one.
template <class Function, class... Inputs>
constexpr bool check_arguments() {
  constexpr bool fits =
      sizeof...(Inputs) > 0 && std::is_invocable_v<const Function&, NearOf<Inputs>...>;
  static_assert(fits,
                "a kernel takes one Near<T> for each input field, with that field's value "
                "type, and has one input at least");
  return fits;
}

/// The same for a kernel that writes values of the type `T`.
template <class T, class Function, class... Inputs>
constexpr bool check_kernel() {
  if constexpr (check_arguments<Function, Inputs...>()) {
    return check_result<std::invoke_result_t<const Function&, NearOf<Inputs>...>, T>();
  } else {
    return false;
  }
}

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
