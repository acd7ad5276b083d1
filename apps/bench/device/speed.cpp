#include "bench/device/speed.hpp"

#include <cartwright/detail/backend.hpp>

#include <algorithm>

namespace cartwright::bench {
namespace {

struct CopyValue {
  double* to;
  const double* from;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const { to[i] = from[i]; }
};

}  // namespace

double best_rate(const Communicator& comm, const std::function<double(int count)>& work,
                 std::optional<int> repeats) {
  constexpr double least_seconds = 0.5;
  constexpr int most_count = 1 << 12;
  double seconds = 0;
  const auto rate_at = [&](int count) {
    Kokkos::fence();
    comm.barrier();
    const double start = MPI_Wtime();
    const double done = work(count);
    Kokkos::fence();
    seconds = comm.allreduce(MPI_Wtime() - start, op::max);
    return done / seconds;
  };
  if (repeats) return rate_at(*repeats);
  int count = 1;
  double best = rate_at(count);
  while (seconds < least_seconds && count < most_count) best = rate_at(count *= 2);
  for (int run = 1; run < 3; ++run) best = std::max(best, rate_at(count));
  return best;
}

// Kokkos's copy is the faster on some back ends, and a plain kernel on others.
double copy_bandwidth(const Communicator& comm, int side, std::optional<int> repeats) {
  const std::int64_t values = std::int64_t{side} * side * side;
  const Kokkos::View<double*> from("cartwright::bench::from", values);
  const Kokkos::View<double*> to("cartwright::bench::to", values);
  Kokkos::deep_copy(from, 1.0 / 3);  // some hardware takes a shortcut with zeros
  const auto bandwidth_of = [&](const std::function<void()>& copy) {
    const auto copy_often = [&](int count) {
      for (int i = 0; i < count; ++i) copy();
      return 2.0 * sizeof(double) * static_cast<double>(values) * comm.size() * count;
    };
    return best_rate(comm, copy_often, repeats);
  };
  const double by_kokkos =
      bandwidth_of([&] { Kokkos::deep_copy(detail::ExecutionSpace(), to, from); });
  const double by_kernel = bandwidth_of([&] {
    detail::launch_on({}, "cartwright::bench::copy", values, CopyValue{to.data(), from.data()});
  });
  return std::max(by_kokkos, by_kernel);
}

}  // namespace cartwright::bench
