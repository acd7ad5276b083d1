#include "comm/agreement.hpp"

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include "comm/algorithms.hpp"
#include "comm/options.hpp"
#include "comm/run/execution.hpp"
#include "comm/schedules/direct.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

namespace cartwright::detail {
namespace {

std::string describe(const ReductionKind& kind) {
  constexpr std::array ops{"sum",        "product", "min",    "max",    "logical_and",
                           "logical_or", "bit_and", "bit_or", "bit_xor"};
  if (!kind.code) {
    return fmt::format("a {}function on elements of {} bytes",
                       kind.commutative ? "commutative " : "", kind.element_bytes);
  }
  return fmt::format("op::{} on {} of {} bytes", ops.at(static_cast<std::size_t>(*kind.code)),
                     kind.scalar.kind == ScalarType::Kind::floating         ? "reals"
                     : kind.scalar.kind == ScalarType::Kind::signed_integer ? "integers"
                                                                            : "unsigned integers",
                     kind.element_bytes);
}

/// Whether the algorithm counts on one size for all blocks of all ranks.
bool has_one_block_size(const CommState& comm, const Signature& signature) {
  if (!signature.is_regular()) return false;
  if (!comm.links) return true;
  const GraphFacts& graph = comm.links->graph;
  return !signature.has_root() && graph.isomorphism && graph.all_have_slots;
}

/// The sizes of the blocks, or of all for one peer if they are joined, and a pattern to move them.
std::vector<std::uint64_t> sizes_of(std::vector<Pattern::Block>& blocks, bool joined, int buffer) {
  std::vector<std::uint64_t> sizes;
  std::vector<Pattern::Block> carriers;
  std::map<int, std::size_t> index_of;
  for (const auto& [peer, slice] : blocks) {
    const std::size_t index =
        joined ? index_of.try_emplace(peer, sizes.size()).first->second : sizes.size();
    if (index == sizes.size()) {
      sizes.push_back(0);
      carriers.push_back({peer, {buffer, index * sizeof sizes[0], sizeof sizes[0]}});
    }
    sizes[index] += slice.bytes;
  }
  blocks = std::move(carriers);
  return sizes;
}

}  // namespace

std::string describe_naming(const Communicator& comm) {
  if (!comm.has_naming()) return "none";
  const CartesianNaming& naming = comm.naming();
  const std::vector<int> periods(naming.periods().begin(), naming.periods().end());
  return fmt::format("{} (periods {}; {})", format_extents(naming.dims()), fmt::join(periods, ","),
                     naming.order() == Order::row_major ? "row-major" : "column-major");
}

void require_same(const Communicator& everyone, std::string_view subject, const std::string& text) {
  std::string first = text;
  everyone.bcast(first);
  everyone.fail_together([&] {
    if (text == first) return;
    throw InputError(fmt::format("the ranks disagree on {}: rank 0 has {}, and rank {} has {}",
                                 subject, first, everyone.rank(), text));
  });
}

void check_same_call(const CommState& comm, const Call& call, const Role& role, Form form) {
  const Signature& signature = signature_of(call.collective);
  std::string text = fmt::format("{}{}{}", form == Form::non_blocking ? "i" : "", signature.name,
                                 form == Form::persistent ? "_init" : "");
  if (has_one_block_size(comm, signature) && call.collective != Collective::barrier) {
    text += fmt::format(" of {} bytes a block", role.block_bytes());
  }
  if (signature.has_root()) text += fmt::format(" with the root {}", role.root);
  if (call.reduction.kind != nullptr) text += " by " + describe(*call.reduction.kind);
  if (comm.options.algorithm != Algorithm::automatic) {
    text += fmt::format(" with the algorithm {}", name_of(comm.options.algorithm));
  }
  if (comm.options.algorithm == Algorithm::mesh)
    text += " on " + describe_naming(Communicator(comm));
  if (form == Form::persistent && !uses_mailboxes(comm.options)) text += " without shared memory";
  require_same(all_ranks_of(comm), "a collective", text);
}

void check_same_extents(const CommState& comm, const Call& call, const Role& role) {
  const Signature& signature = signature_of(call.collective);
  if (comm.links || signature.sent != Blocks::one || call.collective == Collective::barrier ||
      (signature.received != Blocks::one && signature.received != Blocks::reduced)) {
    return;
  }
  const auto extents_of = [](const DataRef& data, bool is_used) -> std::string {
    if (!is_used || data.bytes == 0) return {};
    const Strided shape = data.kind->shape(data.object);
    const auto extents = std::span(shape.extents).first(shape.axes - 1);
    return extents.size() > 1 ? fmt::format("{}", fmt::join(extents, "x")) : "";
  };
  const std::array mine{extents_of(call.send, role.sends), extents_of(call.receive, role.receives)};
  std::string first = mine[0].empty() ? mine[1] : mine[0];
  const Communicator everyone = all_ranks_of(comm);
  const int teller = everyone.allreduce(first.empty() ? everyone.size() : everyone.rank(), op::min);
  if (teller == everyone.size()) return;
  everyone.bcast(first, teller);
  everyone.fail_together([&] {
    for (const std::string& extents : mine) {
      if (extents.empty() || extents == first) continue;
      throw InputError(fmt::format(
          "{}: rank {} has a View of {} and rank {} one of {}; give them the same extents",
          signature.name, teller, first, everyone.rank(), extents));
    }
  });
}

void check_block_sizes(const CommState& comm, const Call& call, const Pattern& pattern) {
  const Signature& signature = signature_of(call.collective);
  if (has_one_block_size(comm, signature)) return;
  Pattern sizes;
  sizes.self = pattern.self;
  sizes.sent = pattern.sent;
  sizes.received = pattern.received;
  std::vector<std::uint64_t> sent = sizes_of(sizes.sent, pattern.joined, 1);
  const std::vector<std::uint64_t> room = sizes_of(sizes.received, pattern.joined, 2);
  std::vector<std::uint64_t> arriving = room;
  exchange_now({comm, signature.name, Form::blocking}, direct_schedule(sizes),
               std::as_writable_bytes(std::span(sent)),
               std::as_writable_bytes(std::span(arriving)));
  all_ranks_of(comm).fail_together([&] {
    for (std::size_t block = 0; block < room.size(); ++block) {
      if (room[block] == arriving[block]) continue;
      throw InputError(fmt::format(
          "{}: block {} of rank {} has room for {} bytes, but rank {} sends {}", signature.name,
          block, pattern.self, room[block], sizes.received[block].peer, arriving[block]));
    }
  });
}

}  // namespace cartwright::detail
