#include "framework/comm/model/interpreter.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <span>
#include <stdexcept>
#include <utility>

namespace cartwright::testing {
namespace {

using namespace detail;
using Bytes = std::vector<std::uint8_t>;
using Word = std::uint32_t;

constexpr std::uint8_t identity = 0x1D;

std::uint8_t datum(std::uint64_t rank, std::uint64_t index) {
  const std::uint64_t mixed = (rank << 32U | index) * 0x9E3779B97F4A7C15U;
  return static_cast<std::uint8_t>((mixed ^ mixed >> 29U) * 0xBF58476D1CE4E5B9U >> 56U);
}

/// The ordered operator composes affine maps.
void combine(bool ordered, std::span<const std::uint8_t> left, std::span<std::uint8_t> right) {
  if (right.size() % sizeof(Word) != 0) throw std::runtime_error("an element is cut");
  const auto factor = [](Word map) { return map >> 16U | 1U; };
  for (std::size_t at = 0; at < right.size(); at += sizeof(Word)) {
    Word a = 0;
    Word b = 0;
    std::memcpy(&a, &left[at], sizeof a);
    std::memcpy(&b, &right[at], sizeof b);
    b = ordered ? (factor(a) * factor(b)) << 16U | ((factor(b) * a + b) & 0xFFFFU) : a + b;
    std::memcpy(&right[at], &b, sizeof b);
  }
}

/// Takes the place of a message's blocks once they have gone.
constexpr Slice met{.buffer = -1};
bool has_met(const Message& message) { return !message.blocks.empty() && message.blocks[0] == met; }

class Interpreter {
 public:
  Interpreter(const Outline& call, const Schedules& schedules) : call_(call), ranks_(call.ranks) {
    using enum Collective;
    const Collective kind = call.collective;
    for (int rank = 0; rank < call.ranks; ++rank) {
      const int at_root = rank == call.root ? 1 : 0;
      const int sent = kind == bcast                                ? at_root
                       : kind == scatter                            ? at_root * call.ranks
                       : kind == alltoall || kind == reduce_scatter ? call.ranks
                                                                    : 1;
      const int received = kind == bcast                           ? 1 - at_root
                           : kind == reduce                        ? at_root
                           : kind == gather                        ? at_root * call.ranks
                           : kind == alltoall || kind == allgather ? call.ranks
                                                                   : 1;
      Schedule schedule = schedules(rank);
      ranks_[rank] = {std::move(schedule.rounds),
                      {Bytes(schedule.scratch_bytes, 0xAA), Bytes(sent * call.bytes),
                       Bytes(received * call.bytes, 0xBB)}};
      Bytes& data = ranks_[rank].buffers[input_buffer];
      for (std::size_t i = 0; i < data.size(); ++i) data[i] = datum(rank, i);
    }
  }

  void run() {
    for (int rank = 0; rank < call_.ranks; ++rank) ready_.push_back(rank);
    while (!ready_.empty()) {
      const int rank = ready_.back();
      ready_.pop_back();
      advance(rank);
    }
    for (const Rank& rank : ranks_) {
      if (rank.next < rank.rounds.size() || rank.pending > 0)
        throw std::runtime_error(fmt::format("rank {} waits for ever", &rank - ranks_.data()));
    }
  }

  void check() const {
    const Collective kind = call_.collective;
    const bool is_personal = kind == Collective::scatter || kind == Collective::alltoall ||
                             kind == Collective::reduce_scatter;
    Bytes sum(call_.bytes, identity);
    int summed = 0;
    for (int rank = 0; rank < call_.ranks; ++rank) {
      const auto block_of = [&](int source) {
        return std::span(ranks_[source].buffers[input_buffer])
            .subspan(is_personal ? rank * call_.bytes : 0, call_.bytes);
      };
      const Bytes& result = ranks_[rank].buffers[output_buffer];
      Bytes expected;
      if (call_.element_bytes > 1 && !result.empty()) {
        if (is_personal) summed = 0;
        const int terms = kind == Collective::scan     ? rank + 1
                          : kind == Collective::exscan ? rank
                                                       : call_.ranks;
        for (; summed < terms; ++summed) {
          Bytes term(block_of(summed).begin(), block_of(summed).end());
          if (summed > 0) combine(call_.ordered, sum, term);
          sum = std::move(term);
        }
        expected = sum;
      }
      const bool from_root = kind == Collective::bcast || kind == Collective::scatter;
      for (int source = from_root ? call_.root : 0; expected.size() < result.size(); ++source)
        expected.insert(expected.end(), block_of(source).begin(), block_of(source).end());
      if (result != expected) throw std::runtime_error(fmt::format("rank {} has wrong data", rank));
    }
  }

 private:
  struct Rank {
    std::vector<Round> rounds;
    std::array<Bytes, 3> buffers;
    std::size_t next = 0;
    std::size_t pending = 0;  // of the messages of the round before `next`
  };

  std::span<std::uint8_t> at(int rank, const Slice& slice, bool writes) {
    if (slice.bytes == 0) return {};
    Bytes& buffer = ranks_[rank].buffers.at(slice.buffer);
    if (slice.offset + slice.bytes > buffer.size() || (writes && slice.buffer == input_buffer))
      throw std::runtime_error(fmt::format("rank {} uses memory that is not its own", rank));
    return {buffer.data() + slice.offset, slice.bytes};
  }

  void run_steps(int rank, const std::vector<LocalStep>& steps) {
    for (const auto& [kind, to, from] : steps) {
      if (kind == LocalStep::Kind::identity) {
        std::ranges::fill(at(rank, to, true), identity);
      } else if (from.bytes != to.bytes) {
        throw std::runtime_error("a step has two lengths");
      } else if (kind == LocalStep::Kind::copy) {
        std::ranges::copy(at(rank, from, false), at(rank, to, true).begin());
      } else {
        combine(call_.ordered, at(rank, from, false), at(rank, to, true));
      }
    }
  }

  // A buffer is spoilt as soon as it is given to a receive, and read as late as can be.
  void advance(int index) {
    Rank& rank = ranks_[index];
    while (rank.pending == 0) {
      if (rank.next > 0) run_steps(index, std::exchange(rank.rounds[rank.next - 1].then, {}));
      if (rank.next == rank.rounds.size()) return;
      Round& round = rank.rounds[rank.next++];
      rank.pending = round.sends.size() + round.receives.size();
      for (const Message& message : round.receives) {
        for (const Slice& block : message.blocks) std::ranges::fill(at(index, block, true), 0xCC);
      }
      run_steps(index, round.steps);
      for (std::vector<Message>* messages : {&round.sends, &round.receives})
        std::ranges::stable_sort(*messages, {}, &Message::peer);
      for (Message& message : round.sends) meet(index, message, /*sends=*/true);
      for (Message& message : round.receives) meet(index, message, /*sends=*/false);
    }
  }

  void meet(int index, Message& mine, bool sends) {
    const int peer = mine.peer;
    Rank& other = ranks_.at(peer);
    if (other.pending == 0 || has_met(mine)) return;
    Round& round = other.rounds[other.next - 1];
    std::vector<Message>& waiting = sends ? round.receives : round.sends;
    const auto for_me = std::ranges::equal_range(waiting, index, {}, &Message::peer);
    const auto theirs = std::ranges::find_if_not(for_me, has_met);
    if (theirs == for_me.end()) return;
    if (theirs->bytes() != mine.bytes()) throw std::runtime_error("a message has two lengths");
    wire_.clear();
    for (const Slice& block : (sends ? mine : *theirs).blocks) {
      const auto bytes = at(sends ? index : peer, block, false);
      wire_.insert(wire_.end(), bytes.begin(), bytes.end());
    }
    const std::uint8_t* next = wire_.data();
    for (const Slice& block : (sends ? *theirs : mine).blocks) {
      std::copy_n(next, block.bytes, at(sends ? peer : index, block, true).begin());
      next += block.bytes;
    }
    mine.blocks = theirs->blocks = {met};
    --ranks_[index].pending;
    if (--other.pending == 0) ready_.push_back(peer);
  }

  const Outline& call_;
  std::vector<Rank> ranks_;
  std::vector<int> ready_;
  Bytes wire_;
};

}  // namespace

std::string fault_in(const Outline& call, const Schedules& schedules) {
  try {
    Interpreter interpreter(call, schedules);
    interpreter.run();
    interpreter.check();
    return "";
  } catch (const std::runtime_error& fault) {
    return fault.what();
  }
}

}  // namespace cartwright::testing
