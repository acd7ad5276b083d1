#pragma once

// The machine that evaluates formulas over cells. It has one accumulator. On a CPU that is a strip
// of cells in vector registers, so an instruction is decoded once for up to 128 cells; on a GPU it
// is one thread's cell.

#include "dataflow.hpp"

namespace cartwright::detail {

inline constexpr int widest_strip = 128;  // cells; intermediate values lie this far apart

/// What an instruction does with the accumulator and its operand.
enum class Action : std::uint8_t {
  load,
  add,
  subtract,
  subtract_from,
  multiply,
  divide,
  divide_into,
  scale_and_add,  // times c, plus a: how every substep of a scheme ends
  store,
  call,  // loads the result of any other operation, whose operands are all in memory
  stop,
};

/// How an operand is made from a uniform value c, and values a and b in memory.
enum class Operand : std::uint8_t { c, a, ca, ab, sum, difference, c_sum, c_difference };

KOKKOS_FORCEINLINE_FUNCTION constexpr int opcode_of(Action action, Operand operand = Operand::c) {
  return static_cast<int>(action) * 8 + static_cast<int>(operand);
}

struct RowInstruction {
  int code;
  int index = 0;  // of c among the uniform values, or of a call's function
  Slot a = {};
  Slot b = {};
  Slot third = {};  // of a call
};

/// Works out a value that all cells of a row share.
struct UniformStep {
  Instruction instruction;  // a variable is the given value `operands[0]`
  std::array<int, 3> operands;
  int result;
};

struct RowProgram {
  std::vector<RowInstruction> code;
  std::vector<Instruction> functions;
  std::vector<double> uniforms;  // of which the constants are set
  std::vector<UniformStep> for_call;
  std::vector<UniformStep> for_row;
  int intermediates = 1;  // the first takes the results of calls
  int streams = 1;
};

/// A value of the graph, and the stream that it goes to.
struct RowResult {
  int value;
  int stream;
};

/// A cell's results are stored after all its reads, so they may replace what it has read.
RowProgram compile(const Dataflow& flow, std::span<const RowResult> results);

template <Action A, Operand O, class Value>
KOKKOS_FORCEINLINE_FUNCTION void combine(Value& accumulator, const Value& a, const Value& b,
                                         const Value& c) {
  Value operand = c;
  if constexpr (O == Operand::a) operand = a;
  if constexpr (O == Operand::ca) operand = c * a;
  if constexpr (O == Operand::ab) operand = a * b;
  if constexpr (O == Operand::sum) operand = a + b;
  if constexpr (O == Operand::difference) operand = a - b;
  if constexpr (O == Operand::c_sum) operand = c * (a + b);
  if constexpr (O == Operand::c_difference) operand = c * (a - b);
  if constexpr (A == Action::load) accumulator = operand;
  if constexpr (A == Action::add) accumulator += operand;
  if constexpr (A == Action::subtract) accumulator -= operand;
  if constexpr (A == Action::subtract_from) accumulator = operand - accumulator;
  if constexpr (A == Action::multiply) accumulator *= operand;
  if constexpr (A == Action::divide) accumulator /= operand;
  if constexpr (A == Action::divide_into) accumulator = operand / accumulator;
  if constexpr (A == Action::scale_and_add) accumulator = accumulator * c + a;
}

KOKKOS_FORCEINLINE_FUNCTION constexpr bool has_a(Operand operand) { return operand > Operand::c; }
KOKKOS_FORCEINLINE_FUNCTION constexpr bool has_b(Operand operand) { return operand > Operand::ca; }
KOKKOS_FORCEINLINE_FUNCTION constexpr bool has_c(Operand operand) {
  return operand == Operand::c || operand == Operand::ca || operand >= Operand::c_sum;
}

#define CARTWRIGHT_CASE(action, operand)                           \
  case opcode_of(Action::action, Operand::operand):                \
    cells.template apply<Action::action, Operand::operand>(*next); \
    break;
#define CARTWRIGHT_PLAIN_CASES(action) CARTWRIGHT_CASE(action, c) CARTWRIGHT_CASE(action, a)
#define CARTWRIGHT_ALL_CASES(action)  \
  CARTWRIGHT_PLAIN_CASES(action)      \
  CARTWRIGHT_CASE(action, ca)         \
  CARTWRIGHT_CASE(action, ab)         \
  CARTWRIGHT_CASE(action, sum)        \
  CARTWRIGHT_CASE(action, difference) \
  CARTWRIGHT_CASE(action, c_sum)      \
  CARTWRIGHT_CASE(action, c_difference)

/// Runs a program on `cells`, which hold the accumulator.
CARTWRIGHT_TAKES_HOST_FUNCTIONS
template <class Cells>
KOKKOS_FORCEINLINE_FUNCTION void interpret(const RowInstruction* next, Cells& cells) {
  for (;; ++next) {
    switch (next->code) {
      CARTWRIGHT_ALL_CASES(load)
      CARTWRIGHT_ALL_CASES(add)
      CARTWRIGHT_ALL_CASES(subtract)
      CARTWRIGHT_ALL_CASES(subtract_from)
      CARTWRIGHT_ALL_CASES(multiply)
      CARTWRIGHT_PLAIN_CASES(divide)
      CARTWRIGHT_PLAIN_CASES(divide_into)
      CARTWRIGHT_CASE(scale_and_add, ca)
      case opcode_of(Action::store):
        cells.store(next->a);
        break;
      case opcode_of(Action::call):
        cells.call(*next);
        break;
      default:
        return;
    }
  }
}

#undef CARTWRIGHT_ALL_CASES
#undef CARTWRIGHT_PLAIN_CASES
#undef CARTWRIGHT_CASE

}  // namespace cartwright::detail
