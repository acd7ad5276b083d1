#include <cartwright/grid/redistribute.hpp>

#include <cartwright/error.hpp>

#include "data/wire.hpp"
#include "sparse/exchange.hpp"
#include "spread.hpp"
#include "grid_state.hpp"

#include <fmt/format.h>

#include <cstring>

namespace cartwright {
namespace {

using detail::Piece;
using detail::Spread;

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
  const detail::FieldSummary source =
      detail::find_holders(everyone, from, "redistribute", "from").summary;
  const Spread target = detail::find_holders(everyone, to, "redistribute", "to");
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
