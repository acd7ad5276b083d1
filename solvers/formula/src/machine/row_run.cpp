#include "row_run.hpp"

#include <cartwright/detail/stores.hpp>
#include <cartwright/detail/vectors.hpp>

#include <algorithm>

namespace cartwright::detail {
namespace {

struct alignas(cache_line_bytes) Intermediate {
  double values[widest_strip];
};

struct RowCall {
  const RowProgram* program;
  const double** streams;
  const double* uniforms;
};

template <int Bytes>
struct VectorOf {
  using Aligned [[gnu::vector_size(Bytes)]] = double;
  using Unaligned [[gnu::vector_size(Bytes), gnu::aligned(sizeof(double))]] = double;
};

template <>
struct VectorOf<sizeof(double)> {
  using Aligned = double;
  using Unaligned = double;
};

/// Up to `Count` vectors of cells, and at least half as many. The two halves overlap as far as it
/// takes, so no lane is ever outside the row.
template <int Bytes, int Count>
class StripOfCells {
 public:
  CARTWRIGHT_FLATTENED StripOfCells(const RowCall& call, int cells)
      : call_(call), cells_(cells), overlap_(Count * lanes - cells) {}

  template <Action A, Operand O>
  CARTWRIGHT_FLATTENED void apply(const RowInstruction& instruction) {
    const Halves a = has_a(O) ? halves_of(instruction.a) : Halves{};
    const Halves b = has_b(O) ? halves_of(instruction.b) : Halves{};
    const Vector c = (has_c(O) ? call_.uniforms[instruction.index] : 0) - Vector{};
#pragma GCC unroll 16
    for (int i = 0; i < Count; ++i) {
      Vector from_a = c;
      Vector from_b = c;
      if constexpr (has_a(O)) from_a = *reinterpret_cast<const Unaligned*>(a.at(i));
      if constexpr (has_b(O)) from_b = *reinterpret_cast<const Unaligned*>(b.at(i));
      combine<A, O>(accumulator_[i], from_a, from_b, c);
    }
  }

  CARTWRIGHT_FLATTENED void store(Slot place) const {
    const Halves to = halves_of(place);
#pragma GCC unroll 16
    for (int i = 0; i < Count; ++i) *reinterpret_cast<Unaligned*>(to.at(i)) = accumulator_[i];
  }

  CARTWRIGHT_FLATTENED void call(const RowInstruction& instruction) {
    apply_along(call_.program->functions[instruction.index],
                {address(instruction.a), address(instruction.b), address(instruction.third)},
                writable({}), cells_);
    apply<Action::load, Operand::a>({});
  }

 private:
  static constexpr std::ptrdiff_t lanes = Bytes / sizeof(double);
  using Vector = typename VectorOf<Bytes>::Aligned;
  using Unaligned = typename VectorOf<Bytes>::Unaligned;

  [[nodiscard]] CARTWRIGHT_FLATTENED const double* address(Slot place) const {
    return call_.streams[place.stream] + place.offset;
  }
  [[nodiscard]] CARTWRIGHT_FLATTENED double* writable(Slot place) const {
    return const_cast<double*>(address(place));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  }

  struct Halves {
    double* first;
    double* second;

    [[nodiscard]] CARTWRIGHT_FLATTENED double* at(int i) const {
      return (2 * i < Count ? first : second) + i * lanes;
    }
  };

  /// The compiler must not see where the pointers come from, or it works out each vector's address
  /// anew, which takes as many instructions as the arithmetic.
  [[nodiscard]] CARTWRIGHT_FLATTENED Halves halves_of(Slot place) const {
    Halves halves{writable(place), writable(place) - overlap_};
    asm("" : "+r"(halves.first), "+r"(halves.second));
    return halves;
  }

  Vector accumulator_[Count] = {};
  RowCall call_;
  int cells_;
  std::ptrdiff_t overlap_;
};

struct RunRow {
  /// In the first of the `Counts` of vectors that holds the cells.
  template <int Bytes, int Count, int... Counts>
  CARTWRIGHT_FLATTENED static void run_strip(const RowCall& call, int cells) {
    if constexpr (sizeof...(Counts) > 0) {
      if (cells > Count * Bytes / int{sizeof(double)})
        return run_strip<Bytes, Counts...>(call, cells);
    }
    StripOfCells<Bytes, Count> strip(call, cells);
    interpret(call.program->code.data(), strip);
  }

  /// For fewer cells than two vectors hold.
  template <int Bytes>
  CARTWRIGHT_FLATTENED static void run_few(const RowCall& call, int cells) {
    if constexpr (Bytes > sizeof(double)) {
      if (cells < Bytes / int{sizeof(double)}) return run_few<Bytes / 2>(call, cells);
    }
    run_strip<Bytes, 2>(call, cells);
  }

  template <int Width>
  CARTWRIGHT_FLATTENED static void run(Vectors<Width> /*width*/, const RowCall& call, int cells) {
    // nvcc takes no vectors in code that a GPU shares, and a GPU's host runs no rows that matter.
    constexpr int bytes = has_device_memory ? sizeof(double) : Width;
    constexpr int lanes = bytes / sizeof(double);
    constexpr int most = bytes == 64 ? 16 : 12;  // of the 32 or 16 registers
    while (cells > 2 * lanes) {
      const int rest = cells - most * lanes;
      const int now = rest <= 0 ? cells : rest < 2 * lanes ? most / 2 * lanes : most * lanes;
      run_strip<bytes, 4, most / 2, most - 4, most>(call, now);
      cells -= now;
      if (cells == 0) return;
      for (int i = 1; i < call.program->streams; ++i) call.streams[i] += now;
    }
    run_few<bytes>(call, cells);
  }
};

}  // namespace

RowRun::RowRun(const RowProgram& program) : program_(program) {
  thread_local std::vector<Intermediate> intermediates;
  thread_local std::vector<const double*> streams;
  thread_local std::vector<double> uniforms;
  intermediates.resize(std::max<std::size_t>(intermediates.size(), program.intermediates));
  streams.resize(std::max<std::size_t>(streams.size(), program.streams));
  uniforms = program.uniforms;
  streams[0] = intermediates.front().values;
  streams_ = streams.data();
  uniforms_ = uniforms.data();
}

void RowRun::run(int cells) const {
  if (cells > 0) with_widest_vectors<RunRow>(RowCall{&program_, streams_, uniforms_}, cells);
}

}  // namespace cartwright::detail
