#include "spread.hpp"

#include <cartwright/error.hpp>

#include "choose_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {

FieldSummary::FieldSummary(const AnyField& field)
    : cells(field.grid().domain().end),
      type(field.state().type),
      components(field.components()),
      at(field.at()),
      places(FieldSource(field).domain().end),
      clock(field.state().clock) {}

std::string FieldSummary::describe() const {
  const char* kind = type.is_bool                                    ? "bools"
                     : type.is_complex                               ? "complex numbers"
                     : type.kind == ScalarType::Kind::floating       ? "reals"
                     : type.kind == ScalarType::Kind::signed_integer ? "integers"
                                                                     : "unsigned integers";
  return fmt::format("{}x{}x{} cells, each with {} {} of {} bytes{}", cells.x, cells.y, cells.z,
                     components, kind, type.bytes,
                     at == At::centers ? ""
                                       : fmt::format(" at {}x{}x{} {}", places.x, places.y,
                                                     places.z, name_of(at)));
}

Spread find_holders(const Communicator& everyone, const std::optional<AnyField>& field,
                    const char* caller, const char* name) {
  const std::vector<int> blocks = everyone.allgather(field ? field->grid().comm().rank() : no_rank);
  const auto teller = std::ranges::find_if(blocks, [](int block) { return block != no_rank; });
  if (teller == blocks.end())
    throw InputError(fmt::format("{}: no rank gives the field '{}'", caller, name));
  Cuts own_cuts = field ? field->grid().decomposition().cuts() : Cuts();
  own_cuts.resize(3);
  Spread spread{field ? FieldSummary(*field) : FieldSummary(), own_cuts, {}};
  const auto root = static_cast<int>(teller - blocks.begin());
  everyone.bcast(spread.summary, root);
  share_cuts(everyone, spread.cuts, root);
  spread.holders.assign(CartesianNaming(dims_of(spread.cuts)).size(), no_rank);
  everyone.fail_together([&] {
    bool is_one_field = !field || (FieldSummary(*field).describe() == spread.summary.describe() &&
                                   own_cuts == spread.cuts);
    for (int rank = 0; rank < everyone.size(); ++rank) {
      const int block = blocks[rank];
      if (block == no_rank) continue;
      is_one_field = is_one_field && block < std::ssize(spread.holders) &&
                     std::exchange(spread.holders[block], rank) == no_rank;
    }
    if (is_one_field && std::ranges::count(spread.holders, no_rank) == 0) return;
    throw InputError(
        fmt::format("{}: the ranks' parts of '{}' do not make one whole field; give a "
                    "communicator with all ranks of its grid, and the same field on each",
                    caller, name));
  });
  return spread;
}

std::vector<HeldPiece> pieces_of(const Box& box, const Spread& spread) {
  const Cell cells = spread.summary.cells;
  const std::vector<int> dims = dims_of(spread.cuts);
  const Decomposition blocks({cells.x, cells.y, cells.z}, CartesianNaming(dims), spread.cuts);
  Box touched;
  for (int axis = 0; axis < 3; ++axis) {
    touched = touched.with_range(
        axis, blocks.block_holding(axis, box.begin[axis]),
        blocks.block_holding(axis, std::min(box.end[axis], cells[axis]) - 1) + 1);
  }
  std::vector<HeldPiece> pieces(touched.size());
  for (std::int64_t i = 0; i < touched.size(); ++i) {
    const Cell block = touched.cell(i);
    pieces[i].holder = spread.holders[blocks.naming().rank({block.x, block.y, block.z})];
    for (int axis = 0; axis < 3; ++axis) {
      const auto border = [&](int coord) {
        return coord == dims[axis] ? spread.summary.places[axis]
                                   : static_cast<int>(blocks.block_begin(axis, coord));
      };
      pieces[i].box.begin[axis] = std::max(box.begin[axis], border(block[axis]));
      pieces[i].box.end[axis] = std::min(box.end[axis], border(block[axis] + 1));
    }
  }
  return pieces;
}

}  // namespace cartwright::detail
