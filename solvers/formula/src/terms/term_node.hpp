#pragma once

#include <cartwright/solvers/detail/operations.hpp>
#include <cartwright/solvers/term.hpp>

namespace cartwright::detail {

/// What a term takes from outside, or where its result goes.
struct Leaf {
  /// Those from `coordinate` on depend on the cell.
  enum class Kind {
    spacing,
    time,
    step,
    dt,
    coordinate,
    beyond_wall,
    cell_index,
    uniform_random,
    normal_random,
    input,
    output,
  };

  Kind kind;
  std::uint32_t index = 0;  // of a field or an axis, or a seed
  int component = 0;        // of a place along an axis: whether it is staggered
  Cell offset = {};
};

struct TermNode {
  Instruction instruction;  // a variable is a leaf or, if it has an operand, that one shifted
  std::vector<std::shared_ptr<const TermNode>> operands = {};
  Leaf leaf = {};
  std::optional<Table> table = {};  // which keeps a lookup's rows alive
  Box reach = {};                   // the offsets of its leaves that depend on the cell
  int chain = 0;
};

/// A lookup needs a `table`.
Term apply_operation(ExpressionOp operation, std::span<const Term> operands,
                     const Table* table = nullptr);

/// 1 for a ghost that lies beyond a wall of this axis, and else 0.
Term beyond_wall(int axis);

/// "u[1,0]", for messages.
std::string describe_read(const std::string& field, Cell offset, int dimension);

/// Its first `dimension` entries.
inline Offset offset_of(Cell cell, int dimension) {
  Offset offset{cell.x, cell.y, cell.z};
  offset.resize(dimension);
  return offset;
}

}  // namespace cartwright::detail
