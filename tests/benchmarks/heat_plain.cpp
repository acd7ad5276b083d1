// Explicit 7-point heat steps on N^3 cells with walls at zero, written the plain way.
// Usage: heat_plain [N [STEPS]]
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <numbers>
#include <string>
#include <utility>

constexpr double alpha = 0.1;

void step(double* __restrict v, const double* __restrict u, int n) {
  const long sy = n + 2, sz = sy * sy;
#pragma omp parallel for schedule(static)
  for (int z = 1; z <= n; ++z)
    for (int y = 1; y <= n; ++y) {
      const long row = z * sz + y * sy;
#pragma omp simd
      for (long i = row + 1; i <= row + n; ++i)
        v[i] = u[i] + alpha * (u[i + 1] + u[i - 1] + u[i + sy] + u[i - sy] + u[i + sz] + u[i - sz] -
                               6 * u[i]);
    }
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::stoi(argv[1]) : 384;
  const int steps = argc > 2 ? std::stoi(argv[2]) : 40;
  if (argc > 3 || n < 1 || steps < 1) {
    std::fprintf(stderr, "usage: heat_plain [N [STEPS]]\n");
    return 2;
  }
  const long sy = n + 2, sz = sy * sy;
  auto u = std::make_unique_for_overwrite<double[]>(sz * sy);
  auto v = std::make_unique_for_overwrite<double[]>(sz * sy);

  // The lowest sine mode decays by a known factor each step, which checks the result.
  const double h = std::numbers::pi / (n + 1);
  const auto mode = [=](int i) { return i == n + 1 ? 0.0 : std::sin(h * i); };
#pragma omp parallel for schedule(static)
  for (int z = 0; z < sy; ++z)
    for (int y = 0; y < sy; ++y) {
      const double row = mode(z) * mode(y);
      for (int x = 0; x < sy; ++x) u[z * sz + y * sy + x] = v[z * sz + y * sy + x] = row * mode(x);
    }
  const long center = (n + 1) / 2 * (sz + sy + 1);
  const double expected = u[center] * std::pow(1 - 6 * alpha * (1 - std::cos(h)), steps);

  const auto start = std::chrono::steady_clock::now();
  for (int t = 0; t < steps; ++t) {
    step(v.get(), u.get(), n);
    std::swap(u, v);
  }
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  const bool correct = std::abs(u[center] - expected) < 1e-10;
  std::printf("{\"n\": %d, \"steps\": %d, \"correct\": %s, \"mlups\": %.1f}\n", n, steps,
              correct ? "true" : "false", 1e-6 * n * n * n * steps / seconds);
  return correct ? 0 : 1;
}
