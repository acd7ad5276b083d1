#pragma once

// How views keep a field's memory alive, and so tell the field that they exist.

#include <cartwright/detail/backend.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace cartwright::detail {

using Memory = Kokkos::View<std::byte*, MemorySpace>;

inline thread_local bool is_borrowing = false;

/// A counted reference to memory.
class Share {
 public:
  // NOLINTNEXTLINE(modernize-use-equals-default): for the same reason as DeviceList
  KOKKOS_FORCEINLINE_FUNCTION Share() {}
  explicit Share(Memory memory) : memory_(std::move(memory)) {}
  KOKKOS_FORCEINLINE_FUNCTION Share([[maybe_unused]] const Share& other) {
#ifndef CARTWRIGHT_DEVICE_PASS
    if (other.memory_.data() != nullptr && !is_borrowing) memory_ = other.memory_;
#endif
  }
  Share& operator=(const Share&) = default;
  ~Share() = default;

 private:
  Memory memory_;
};

/// `function` for a loop that ends before it does. The compiler sees that its views have no share,
/// so a kernel can pass them by value for nothing.
template <class Function>
CARTWRIGHT_FLATTENED decltype(auto) borrowed(const Function& function) {
  if constexpr (std::is_trivially_copyable_v<Function>) {
#ifdef __clang__  // which keeps only a local copy in registers
    return Function(function);
#else
    return function;
#endif
  } else {
    struct Borrowing {
      Borrowing() { is_borrowing = true; }
      ~Borrowing() { is_borrowing = false; }
    } const borrowing;
    return Function(function);
  }
}

/// `unmanaged`, which lies in `memory`, as a View that keeps it alive. Kokkos offers that to its
/// own containers alone, and in another way since its Views are built on mdspan.
template <class Owner, class View>
View sharing(const Owner& memory, const View& unmanaged) {
  if constexpr (requires { unmanaged.data_handle(); }) {
    using Handle = std::remove_cvref_t<decltype(unmanaged.data_handle())>;
    return View(Handle(memory.impl_track(), unmanaged.data()), unmanaged.mapping());
  } else {
    return View(memory.impl_track(), unmanaged.impl_map());
  }
}

}  // namespace cartwright::detail
