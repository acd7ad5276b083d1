#pragma once

// Formulas as a graph in which each value occurs once. It is what a RowProgram is compiled from.

#include <cartwright/solvers/detail/operations.hpp>

#include <array>
#include <map>
#include <span>
#include <tuple>
#include <vector>

namespace cartwright::detail {

/// How often a value must be worked out.
enum class Varies : std::uint8_t { never, by_call, by_row, by_cell };

/// A value in memory, for the cell at hand: so far along x from that cell's entry in a stream.
struct Slot {
  int stream = 0;  // 0 is for the machine's own intermediate values
  int offset = 0;
};

/// Values are named by their indices, and each comes after its operands.
class Dataflow {
 public:
  struct Value {
    Instruction instruction;
    Varies varies;
    std::array<int, 3> operands = {};
    Slot place = {};  // of a variable. If it is the same along a row, `stream` counts the givens

    [[nodiscard]] std::span<const int> needs() const {
      return std::span(operands).first(operands_of(instruction.operation));
    }
  };

  int constant(double number);

  /// The `index`-th of the values that the caller supplies for a call or a row.
  int given(int index, Varies varies);

  int read(Slot place);

  /// It rewrites nothing that would change a bit of the result.
  int apply(const Instruction& instruction, std::span<const int> operands);

  [[nodiscard]] const std::vector<Value>& values() const { return values_; }

 private:
  int add(const Value& value);
  int product(int a, int b);

  using Key = std::tuple<ExpressionOp, Varies, std::array<int, 3>, std::uint64_t, const TableRows*,
                         int, int>;
  std::vector<Value> values_;
  std::map<Key, int> known_;
};

}  // namespace cartwright::detail
