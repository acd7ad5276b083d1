#include <cartwright/grid/redistribute.hpp>

#include <cartwright/error.hpp>

#include "comm/data/wire.hpp"
#include "comm/sparse/exchange.hpp"
#include "grid/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace cartwright {
namespace {

/// What all ranks need to know of a field.
struct Summary {
  Summary() = default;
  explicit Summary(const AnyField& field)
      : cells(field.grid().domain().end),
        type(field.state().type),
        components(field.components()),
        step(field.step()) {
    const std::vector<int>& given = field.grid().decomposition().naming().dims();
    for (int axis = 0; axis < std::ssize(given); ++axis) dims[axis] = given[axis];
  }

  [[nodiscard]] std::string describe() const {
    const char* kind = type.is_bool                                      ? "bools"
                       : type.kind == detail::ScalarType::Kind::floating ? "reals"
                       : type.kind == detail::ScalarType::Kind::signed_integer
                           ? "integers"
                           : "unsigned integers";
    return fmt::format("{}x{}x{} cells, each with {} {} of {} bytes", cells.x, cells.y, cells.z,
                       components, kind, type.bytes);
  }

  Cell cells;
  Cell dims{1, 1, 1};
  detail::ScalarType type = {};
  int components = 0;
  std::int64_t step = 0;
};

/// A field on some of a communicator's ranks.
struct Spread {
  Summary summary;
  std::vector<int> holders;  // for each of its blocks, a rank of the communicator
};

Spread find_holders(const Communicator& everyone, const std::optional<AnyField>& field,
                    const char* name) {
  const std::vector<int> blocks = everyone.allgather(field ? field->grid().comm().rank() : no_rank);
  const auto teller = std::ranges::find_if(blocks, [](int block) { return block != no_rank; });
  if (teller == blocks.end())
    throw InputError(fmt::format("redistribute: no rank gives the field '{}'", name));
  Spread spread{field ? Summary(*field) : Summary(), {}};
  everyone.bcast(spread.summary, static_cast<int>(teller - blocks.begin()));
  spread.holders.assign(Box{{}, spread.summary.dims}.size(), no_rank);
  everyone.fail_together([&] {
    bool is_one_field = !field || (Summary(*field).describe() == spread.summary.describe() &&
                                   Summary(*field).dims == spread.summary.dims);
    for (int rank = 0; rank < everyone.size(); ++rank) {
      const int block = blocks[rank];
      if (block == no_rank) continue;
      is_one_field = is_one_field && block < std::ssize(spread.holders) &&
                     std::exchange(spread.holders[block], rank) == no_rank;
    }
    if (is_one_field && std::ranges::count(spread.holders, no_rank) == 0) return;
    throw InputError(
        fmt::format("redistribute: the ranks' parts of '{}' do not make one whole field; give a "
                    "communicator with all ranks of its grid, and the same field on each",
                    name));
  });
  return spread;
}

struct Piece {
  Box box;
  int holder;
};

/// `owned` cut along the borders of the field's blocks.
std::vector<Piece> pieces_of(const Box& owned, const Spread& spread) {
  const Cell cells = spread.summary.cells;
  const Cell dims = spread.summary.dims;
  const Decomposition blocks({cells.x, cells.y, cells.z},
                             CartesianNaming({dims.x, dims.y, dims.z}));
  Box touched;
  for (int axis = 0; axis < 3; ++axis) {
    touched = touched.with_range(axis, blocks.block_holding(axis, owned.begin[axis]),
                                 blocks.block_holding(axis, owned.end[axis] - 1) + 1);
  }
  std::vector<Piece> pieces(touched.size());
  for (std::int64_t i = 0; i < touched.size(); ++i) {
    const Cell block = touched.cell(i);
    pieces[i].holder = spread.holders[blocks.naming().rank({block.x, block.y, block.z})];
    for (int axis = 0; axis < 3; ++axis) {
      const auto border = [&](int coord) {
        return static_cast<int>(blocks.block_begin(axis, coord));
      };
      pieces[i].box.begin[axis] = std::max(owned.begin[axis], border(block[axis]));
      pieces[i].box.end[axis] = std::min(owned.end[axis], border(block[axis] + 1));
    }
  }
  return pieces;
}

detail::Wire wire_of(const AnyField& field, const Box& box) {
  const detail::Storage& values = field.state().values;
  detail::BufferParts parts = values.empty_parts();
  parts.pieces.push_back(values.piece(box, 0, field.components()));
  return detail::Wire(std::move(parts), field.grid().comm().state().options);
}

/// Each block is a box and then its values.
detail::Outbox pack(const Communicator& everyone, const AnyField& field, const Spread& target) {
  const std::vector<Piece> pieces = pieces_of(field.grid().owned(), target);
  const std::size_t cell_bytes = std::size_t{1} * field.components() * field.state().type.bytes;
  std::vector<detail::OutgoingBlock> blocks;
  blocks.reserve(pieces.size());
  for (const auto& [box, holder] : pieces)
    blocks.push_back({holder, sizeof box + box.size() * cell_bytes});
  detail::Outbox outbox = detail::outbox_for(everyone.state(), blocks);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    std::memcpy(blocks[i].room, &pieces[i].box, sizeof(Box));
    wire_of(field, pieces[i].box).read_into(blocks[i].room + sizeof(Box));
  }
  return outbox;
}

}  // namespace

void redistribute(const AnyField& from, const AnyField& to) {
  redistribute(from.grid().comm(), from, to);
}

void redistribute(const Communicator& comm, const std::optional<AnyField>& from,
                  const std::optional<AnyField>& to) {
  const Communicator everyone = detail::all_ranks_of(comm.base().state());
  const Summary source = find_holders(everyone, from, "from").summary;
  const Spread target = find_holders(everyone, to, "to");
  if (source.describe() != target.summary.describe()) {
    throw InputError(
        fmt::format("redistribute: one field has {}, and the other {}; give both the same",
                    source.describe(), target.summary.describe()));
  }
  const detail::Inbox inbox = detail::exchange_sparse(everyone.state(), "redistribute", [&] {
    return from ? pack(everyone, *from, target) : detail::Outbox();
  });
  if (!to) return;
  for (const detail::ArrivedBlock& block : inbox.blocks) {
    Box box;
    std::memcpy(&box, block.bytes.data(), sizeof box);
    wire_of(*to, box).write_from(block.bytes.data() + sizeof box);
  }
  Kokkos::fence();
  to->set_step(source.step);
}

}  // namespace cartwright
