#include "sparse/exchange.hpp"

#include <cartwright/error.hpp>

#include "calls/agreement.hpp"
#include "data/mpi_types.hpp"
#include "network/chooser.hpp"
#include "running/operation.hpp"
#include "sparse/bundles.hpp"
#include "sparse/flag_barrier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cartwright::detail {
namespace {

/// What each rank will get, and two sums over all ranks, in one allreduce.
class Census {
 public:
  /// Without `ranks`, it has only the sums.
  explicit Census(int ranks = 0) : words_(ranks + 2) {}

  void add_record(int rank) { words_[2 + rank] += 1; }
  void add_bundle(int rank) { words_[2 + rank] += bundle; }
  void add_gain(double seconds) {
    words_[1] += std::llround(std::clamp(seconds, -60.0, 60.0) * 1e9);
  }
  void take(const Communicator& comm, bool has_failed) {
    words_[0] = has_failed ? 1 : 0;
    comm.allreduce(words_, words_, op::sum);
  }

  [[nodiscard]] bool any_has_failed() const { return words_[0] > 0; }
  [[nodiscard]] bool bundles_pay() const { return words_[1] > 0; }
  [[nodiscard]] std::size_t records(int rank) const { return words_[2 + rank] % bundle; }
  [[nodiscard]] std::size_t bundles(int rank) const { return words_[2 + rank] / bundle; }

 private:
  static constexpr std::int64_t bundle = std::int64_t{1} << 32U;

  std::vector<std::int64_t> words_;
};

class SparseExchange {
 public:
  SparseExchange(const CommState& comm, Outbox outbox, bool has_failed)
      : everyone_(all_ranks_of(comm)),
        group_(*carrier_of(comm)),
        machine_(group_.chooser->network().machine()),
        has_failed_(has_failed) {
    if (!group_.sparse) group_.sparse = std::make_shared<SparseState>(group_);
    // No rank gets two exchanges ahead of another, since each has a step that takes all ranks.
    state().is_odd_exchange = !state().is_odd_exchange;
    first_tag_ =
        group_.lane->first_sparse_tag() + (state().is_odd_exchange ? Lane::sparse_tags / 2 : 0);
    inbox_.sent = std::move(outbox);
    sends_.reserve(own_records().size());
    held_.reserve(own_records().size());
    inbox_.messages.reserve(own_records().size());
  }

  /// Nothing if some rank has failed.
  std::optional<Inbox> run(Algorithm algorithm) {
    using enum Algorithm;
    const bool counts = algorithm == automatic
                            ? group_.size <= state().most_counted_ranks
                            : algorithm == personalized || algorithm == locality_personalized;
    bool bundles = can_bundle() && algorithm != personalized && algorithm != non_blocking;
    if (bundles) bundles_ = bundles_by_node(machine_, inbox_.sent, state().turn);

    // One allreduce both decides and, if it counts, tells what will come either way.
    const bool votes = bundles && algorithm == automatic;
    Census census = counts ? census_of_messages() : Census();
    if (votes) {
      census.add_gain(gain_from(group_.chooser->network(), bundles_));
      take(census);
      bundles = census.bundles_pay();
    }
    if (counts) {
      send_first_leg(bundles, Mode::standard);
      if (!votes) take(census);
      receive_counted(bundles, census);
    } else {
      run_non_blocking(bundles);
    }
    inbox_.algorithm = algorithm != automatic ? algorithm
                       : counts               ? (bundles ? locality_personalized : personalized)
                                              : (bundles ? locality_non_blocking : non_blocking);
    for (MPI_Request& send : sends_) Operation::wait_for(send);
    if (has_failed_) return std::nullopt;
    inbox_.blocks = blocks_in(held_);
    return std::move(inbox_);
  }

 private:
  enum class Leg { first, barrier, within_node };
  enum class Mode { standard, synchronous };

  [[nodiscard]] SparseState& state() const { return *group_.sparse; }
  [[nodiscard]] const std::vector<Record>& own_records() const { return inbox_.sent.records(); }
  [[nodiscard]] int tag_of(Leg leg) const { return first_tag_ + static_cast<int>(leg); }
  [[nodiscard]] bool can_bundle() const {
    return machine_.nodes() > 1 && machine_.nodes() < machine_.ranks();
  }

  void run_non_blocking(bool bundles) {
    send_first_leg(bundles, Mode::synchronous);
    std::size_t taken = 0;
    Operation::wait_until([&] {
      receive(Leg::first, /*may_block=*/false);
      while (taken < sends_.size() && is_done(sends_[taken])) ++taken;
      return taken == sends_.size();
    });
    FlagBarrier barrier(group_.library.get(), tag_of(Leg::barrier), has_failed_);
    Operation::wait_until([&] {
      if (barrier.test()) return true;
      receive(Leg::first, /*may_block=*/false);
      return false;
    });
    has_failed_ = barrier.flag();
    if (!bundles) return;

    const std::vector<int>& mates = state().node_ranks;
    Census census(static_cast<int>(mates.size()));
    for (const Record& record : held_) {
      census.add_record(
          static_cast<int>(std::ranges::lower_bound(mates, record.destination) - mates.begin()));
    }
    pass_on();
    if (!state().node) state().node = everyone_.split(machine_.location(group_.rank).node);
    census.take(*state().node, has_failed_);
    receive_until(Leg::within_node, census.records(state().node->rank()));
  }

  [[nodiscard]] Census census_of_messages() const {
    Census census(group_.size);
    for (const Record& record : own_records()) census.add_record(record.destination);
    for (const Bundle& bundle : bundles_) census.add_bundle(bundle.peer);
    return census;
  }

  void take(Census& census) {
    census.take(everyone_, has_failed_);
    has_failed_ = census.any_has_failed();
  }

  /// The records that do not leave now are held.
  void send_first_leg(bool bundles, Mode mode) {
    const int node = machine_.location(group_.rank).node;
    const std::vector<Record>& records = own_records();
    // Each rank begins elsewhere, so that they do not all send to the same one at once.
    for (std::size_t i = 0; i < records.size(); ++i) {
      const Record& record = records[(i + state().turn) % records.size()];
      if (bundles ? machine_.location(record.destination).node == node
                  : record.destination == group_.rank) {
        held_.push_back(record);
      } else if (!bundles) {
        send(record.bytes, record.destination, Leg::first, mode);
      }
    }
    for (std::size_t i = 0; bundles && i < bundles_.size(); ++i) {
      const Bundle& bundle = bundles_[(i + node) % bundles_.size()];
      send(bundle.bytes(), bundle.peer, Leg::first, mode);
    }
  }

  void receive_counted(bool bundles, const Census& census) {
    if (bundles) {
      for (std::size_t i = 0; i < census.bundles(group_.rank); ++i) wait_for_message(Leg::first);
      pass_on();
    }
    receive_until(bundles ? Leg::within_node : Leg::first, census.records(group_.rank));
  }

  /// Sends the records that are held for others, in one message to each.
  void pass_on() {
    const auto others = std::ranges::partition(
        held_, [&](const Record& record) { return record.destination == group_.rank; });
    std::ranges::sort(others, {}, &Record::destination);
    std::size_t total = 0;
    for (const Record& record : others) total += record.bytes.size();
    std::byte* begin = passed_on_.extend(total);
    std::byte* end = begin;
    for (auto record = others.begin(); record != others.end(); ++record) {
      end = std::ranges::copy(record->bytes, end).out;
      if (record + 1 != others.end() && record[1].destination == record->destination) continue;
      send({begin, end}, record->destination, Leg::within_node, Mode::standard);
      begin = end;
    }
    held_.erase(others.begin(), others.end());
  }

  void send(std::span<const std::byte> message, int peer, Leg leg, Mode mode) {
    const MpiBytes bytes(message.size());
    (mode == Mode::synchronous ? MPI_Issend : MPI_Isend)(
        message.data(), bytes.count(), bytes.type(), peer, tag_of(leg), group_.library.get(),
        &sends_.emplace_back());
  }

  void receive_until(Leg leg, std::size_t records) {
    while (held_.size() < records) wait_for_message(leg);
  }

  void wait_for_message(Leg leg) {
    Operation::wait_until([&] { return receive(leg, !Operation::any_has_duties()); });
  }

  bool receive(Leg leg, bool may_block) {
    MPI_Comm comm = group_.library.get();
    MPI_Message handle = MPI_MESSAGE_NULL;
    MPI_Status status;
    int found = 1;
    may_block ? MPI_Mprobe(MPI_ANY_SOURCE, tag_of(leg), comm, &handle, &status)
              : MPI_Improbe(MPI_ANY_SOURCE, tag_of(leg), comm, &found, &handle, &status);
    if (found == 0) return false;
    const std::size_t length = bytes_in(status);
    std::byte* message = inbox_.messages.emplace_back().extend(length);
    const MpiBytes bytes(length);
    MPI_Mrecv(message, bytes.count(), bytes.type(), &handle, MPI_STATUS_IGNORE);
    read_records({message, length}, held_);
    return true;
  }

  Communicator everyone_;
  RankGroup& group_;
  const Machine& machine_;
  bool has_failed_;
  int first_tag_ = 0;
  Inbox inbox_;
  std::vector<Bundle> bundles_;
  std::vector<Record> held_;
  Bytes passed_on_;
  std::vector<MPI_Request> sends_;
};

Algorithm sparse_algorithm_for(const CommState& comm, const char* call) {
  const Algorithm asked = comm.options.algorithm;
  if (asked == Algorithm::automatic || is_sparse(asked)) return asked;
  if (asked == Algorithm::direct) return Algorithm::non_blocking;
  throw InputError(fmt::format("{}: the algorithm '{}' does not apply to a sparse exchange, which "
                               "has personalized, non-blocking, locality-personalized and "
                               "locality-non-blocking",
                               call, name_of(asked)),
                   "algorithm");
}

}  // namespace

SparseState::SparseState(const RankGroup& group) {
  const Machine& machine = group.chooser->network().machine();
  const std::span<const int> all = machine.ranks_by_location();
  turn = static_cast<int>(std::ranges::find(all, group.rank) - all.begin());
  if (machine.nodes() == 1) return;
  const std::span<const int> mates = ranks_on(machine, machine.location(group.rank).node);
  node_ranks.assign(mates.begin(), mates.end());
  std::ranges::sort(node_ranks);
}

Inbox exchange_sparse(const CommState& comm, const char* call,
                      const std::function<Outbox()>& pack) {
  const Algorithm algorithm = sparse_algorithm_for(comm, call);
  check_same_call(comm, {.errand = Errand::sparse_exchange, .algorithm = comm.options.algorithm});
  Outbox outbox;
  std::exception_ptr failure;
  try {
    outbox = pack();
  } catch (...) {
    failure = std::current_exception();
  }
  std::optional<Inbox> inbox =
      SparseExchange(comm, std::move(outbox), failure != nullptr).run(algorithm);
  if (!inbox) {
    all_ranks_of(comm).fail_together([&] {
      if (failure) std::rethrow_exception(failure);
    });
  }
  return std::move(inbox).value();
}

}  // namespace cartwright::detail
