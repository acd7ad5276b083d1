#pragma once
// How the library gets between a program and its MPI. C programs call MPI_Send, and most Fortran
// bindings call PMPI_Send, so it defines both. Each hands on to the next library that has the name.

#include <dlfcn.h>
#include <mpi.h>

namespace cartwright::preload {

/// One of our calls in progress on this thread. MPI, or a profiler after us, may make further calls
/// to do its work, and those must not count again.
class Nesting {
 public:
  Nesting() : is_outermost_(depth++ == 0) {}
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth; }

  [[nodiscard]] bool is_outermost() const { return is_outermost_; }

 private:
  static inline thread_local int depth = 0;
  bool is_outermost_;
};

}  // namespace cartwright::preload

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define CARTWRIGHT_DEFINE_CALL(name, parameters, ...)                                      \
  extern "C" int name parameters {                                                         \
    static const auto next = reinterpret_cast<int(*) parameters>(dlsym(RTLD_NEXT, #name)); \
    return __VA_ARGS__;                                                                    \
  }

/// Defines the call `name` as an expression, in which `next` is the call that it stands in for.
#define CARTWRIGHT_INTERPOSE(name, parameters, ...)     \
  CARTWRIGHT_DEFINE_CALL(name, parameters, __VA_ARGS__) \
  CARTWRIGHT_DEFINE_CALL(P##name, parameters, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
