#pragma once

// Exchanges in which only the senders know who talks to whom: those of Hoefler, Siebert and
// Lumsdaine (PPoPP 2010), and the locality-aware forms of Geyko et al. (2023).

#include "sparse/mail.hpp"
#include "state/state.hpp"

#include <functional>

namespace cartwright::detail {

/// What a set of ranks keeps from one exchange to the next.
struct SparseState {
  explicit SparseState(const RankGroup& group);

  /// Up to so many, `auto` counts messages in an allreduce. PETSc draws the same line.
  int most_counted_ranks = 1024;

  int turn;  // this rank's place among all, by location
  bool is_odd_exchange = false;
  std::vector<int> node_ranks;       // ascending
  std::optional<Communicator> node;  // made when it is first needed
};

/// What an exchange brought.
struct Inbox {
  std::vector<ArrivedBlock> blocks;
  Algorithm algorithm = Algorithm::automatic;

  // The blocks lie in these.
  Outbox sent;
  std::vector<Bytes> messages;
};

/// Delivers what `pack` gives. If that throws on any rank, this does on all. Collective over the
/// carrier.
Inbox exchange_sparse(const CommState& comm, const char* call, const std::function<Outbox()>& pack);

}  // namespace cartwright::detail
