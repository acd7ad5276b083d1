#pragma once

#include "row_program.hpp"

namespace cartwright::detail {

/// Runs a program along rows of cells, on a CPU. It works in memory that its thread keeps, so a
/// thread has one at a time.
class RowRun {
 public:
  explicit RowRun(const RowProgram& program);

  /// Works out what the call's or the row's cells share. `given(index)` is a value of the caller's.
  template <class Given>
  void prepare(const std::vector<UniformStep>& steps, const Given& given) const {
    for (const auto& [instruction, operands, result] : steps) {
      if (instruction.operation == ExpressionOp::variable) {
        uniforms_[result] = given(operands[0]);
      } else {
        const double values[] = {uniforms_[operands[0]], uniforms_[operands[1]],
                                 uniforms_[operands[2]]};
        uniforms_[result] = execute(instruction, values);
      }
    }
  }

  /// Says where the row's first cell is in a stream. Each row needs that of all streams.
  void aim(int stream, const double* first) const { streams_[stream] = first; }

  void run(int cells) const;

 private:
  const RowProgram& program_;
  const double** streams_;
  double* uniforms_;
};

/// Applies an operation to `count` cells. `out` overlaps no operand.
[[gnu::noinline]] void apply_along(const Instruction& instruction,
                                   const std::array<const double*, 3>& operands, double* out,
                                   int count);

}  // namespace cartwright::detail
