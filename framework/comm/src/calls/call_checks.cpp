#include "calls/call_checks.hpp"

#include <cartwright/error.hpp>

#include "calls/agreement.hpp"
#include "running/execution.hpp"
#include "schedules/direct.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

namespace cartwright::detail {
namespace {

/// Whether the algorithms count on one size for all blocks of all ranks.
bool has_one_block_size(const CommState& comm, Collective collective) {
  const Signature& signature = signature_of(collective);
  if (!signature.is_regular()) return false;
  if (!comm.links) return true;
  const GraphFacts& graph = comm.links->graph;
  return !signature.has_root() && graph.isomorphism && graph.all_have_slots;
}

/// A hash of the blocks that this rank sends, less one of those that it receives.
std::uint64_t imbalance_of(const CommState& comm, const Pattern& pattern) {
  const bool tells_edges_apart =
      comm.links && comm.links->graph.has_duplicate_edges && !pattern.joined;
  const auto total = [&](const std::vector<Pattern::Block>& blocks, bool are_sent) {
    std::map<int, std::uint64_t> edges;
    std::uint64_t sum = 0;
    for (const auto& [peer, slice] : blocks) {
      if (peer == no_rank) continue;
      const std::uint64_t from = are_sent ? pattern.self : peer;
      const std::uint64_t to = are_sent ? peer : pattern.self;
      const std::uint64_t edge = tells_edges_apart ? edges[peer]++ : 0;
      sum += (scrambled(1 + from + (to << 24U) + (edge << 48U)) | 1U) * slice.bytes;
    }
    return sum;
  };
  return total(pattern.sent, true) - total(pattern.received, false);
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

/// Where whole buffers meet on a fully connected communicator, those with several axes have the
/// same extents.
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

/// Every block is as long as the one that it is sent to.
void check_block_sizes(const CommState& comm, const Call& call, const Pattern& pattern) {
  const Signature& signature = signature_of(call.collective);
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

/// Of a call, without its arguments.
CallSummary bare_summary(const CommState& comm, const ExaminedCall& examined) {
  const bool is_persistent = examined.form == Form::persistent;
  return {.collective = examined.call.collective,
          .form = examined.form,
          .algorithm = comm.options.algorithm,
          .is_checked = comm.options.checks == Checks::all,
          .has_mailboxes = is_persistent && comm.options.uses_mailboxes(),
          .forwards = comm.options.forwards};
}

Claim claim_for(const CommState& comm, const ExaminedCall& examined) {
  Claim claim{summary_of(comm, examined), 0, examined.role.block_bytes()};
  if (!examined.pattern) return claim;
  claim.block_imbalance = imbalance_of(comm, *examined.pattern);
  for (const Pattern::Block& block : examined.pattern->sent)
    claim.longest_block = std::max(claim.longest_block, block.slice.bytes);
  return claim;
}

void compare_now(const CommState& comm, const ExaminedCall& examined) {
  Comparison comparison(comm, claim_for(comm, examined));
  try {
    comparison.require_agreement();
  } catch (const InputError&) {
    if (!comparison.calls_differ() && !has_one_block_size(comm, examined.call.collective))
      check_block_sizes(comm, examined.call, examined.pattern.value());  // to name the block
    throw;
  }
}

/// Our own schedules see the length of each message, but MPI lets a short one pass.
void note_sizes_for_mpi(const CommState& comm, const ExaminedCall& examined) {
  Ledger& ledger = ledger_of(comm);
  if (examined.pattern) return ledger.add(imbalance_of(comm, *examined.pattern));
  if (!comm.links) return;
  const bool is_first_group = comm.links->peers.sources.front() > 0;
  ledger.note(is_first_group ? examined.role.sent_block : examined.role.received_block);
  ledger.note(is_first_group ? examined.role.received_block : examined.role.sent_block);
}

}  // namespace

bool needs_pattern(const CommState& comm, const ExaminedCall& examined) {
  if (topology_of(comm) != Topology::bipartite)
    return comm.links || !signature_of(examined.call.collective).is_regular();
  return examined.algorithm != Algorithm::mpi || examined.form == Form::persistent ||
         comm.options.checks == Checks::all || ledger_of(comm).is_due();
}

CallSummary summary_of(const CommState& comm, const ExaminedCall& examined) {
  const Call& call = examined.call;
  CallSummary summary = bare_summary(comm, examined);
  if (has_one_block_size(comm, call.collective)) summary.block_bytes = examined.role.block_bytes();
  summary.root = examined.role.root;
  if (call.reduction.kind != nullptr) summary.op = OperatorSummary::of(*call.reduction.kind);
  return summary;
}

void check_fully(const CommState& comm, const ExaminedCall& examined,
                 const std::function<void()>& examine) {
  check_same_call(comm, bare_summary(comm, examined));
  all_ranks_of(comm).fail_together(examine);
  compare_now(comm, examined);
  if (comm.options.algorithm == Algorithm::mesh)
    all_ranks_of(comm).require_same("naming", describe_naming(Communicator(comm)));
  check_same_extents(comm, examined.call, examined.role);
}

std::unique_ptr<Comparison> spot_check(const CommState& comm, const ExaminedCall& examined) {
  if (comm.options.checks == Checks::none) return nullptr;
  if (ledger_of(comm).try_enter(summary_of(comm, examined).digest())) {
    if (examined.algorithm == Algorithm::mpi) note_sizes_for_mpi(comm, examined);
    return nullptr;
  }
  const bool waits_for_sources_only = comm.links && examined.call.collective == Collective::barrier;
  if (examined.form == Form::blocking && !waits_for_sources_only) {
    compare_now(comm, examined);
    return nullptr;
  }
  auto comparison = std::make_unique<Comparison>(comm, claim_for(comm, examined));
  return waits_for_sources_only ? nullptr : std::move(comparison);
}

}  // namespace cartwright::detail
