#pragma once

// Runs a program for one cell, on any back end. Its graph must have no given values.

#include "row_program.hpp"

namespace cartwright::detail {

inline constexpr int most_cell_intermediates = 256;

/// The lists of a RowProgram, in the memory of whoever runs it.
struct CellProgram {
  const RowInstruction* code;
  const Instruction* functions;
  const double* uniforms;
};

/// `Streams` has `load(Slot)` and `store(stream, value)`.
template <class Streams>
class OneCell {
 public:
  KOKKOS_FORCEINLINE_FUNCTION OneCell(const CellProgram& program, Streams& streams)
      : program_(program), streams_(streams) {}

  template <Action A, Operand O>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const RowInstruction& instruction) {
    combine<A, O, double>(accumulator_, has_a(O) ? load(instruction.a) : 0,
                          has_b(O) ? load(instruction.b) : 0,
                          has_c(O) ? program_.uniforms[instruction.index] : 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Slot place) {
    if (place.stream != 0) return streams_.store(place.stream, accumulator_);
    intermediates_[place.offset / widest_strip] = accumulator_;
  }

  KOKKOS_FORCEINLINE_FUNCTION void call(const RowInstruction& instruction) {
    const Instruction& function = program_.functions[instruction.index];
    const int count = operands_of(function.operation);
    const double operands[] = {load(instruction.a), count > 1 ? load(instruction.b) : 0,
                               count > 2 ? load(instruction.third) : 0};
    accumulator_ = execute(function, operands);
  }

 private:
  [[nodiscard, gnu::noinline]] KOKKOS_FUNCTION double load(Slot place) const {
    return place.stream == 0 ? intermediates_[place.offset / widest_strip] : streams_.load(place);
  }

  const CellProgram& program_;
  Streams& streams_;
  double accumulator_ = 0;
  double intermediates_[most_cell_intermediates];
};

template <class Streams>
[[gnu::noinline]] KOKKOS_FUNCTION void run_cell(const CellProgram& program, Streams& streams) {
  OneCell<Streams> cell(program, streams);
  interpret(program.code, cell);
}

}  // namespace cartwright::detail
