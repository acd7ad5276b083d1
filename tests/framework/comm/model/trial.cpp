#include "framework/comm/model/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

// Makes the call `name` of `comm` in the given form, and returns its request.
#define RETURN_CALL(name, ...)                                        \
  if (form == Form::non_blocking) return comm.i##name(__VA_ARGS__);   \
  if (form == Form::persistent) return comm.name##_init(__VA_ARGS__); \
  comm.name(__VA_ARGS__);                                             \
  return {}

namespace cartwright::testing {
namespace {

/// The arguments for sending, or those for receiving.
struct Side {
  Side(GuardedWords& memory, const Layout& layout, bool displaced, bool omitted)
      : data(omitted ? StridedWords(nullptr, 0, 1) : memory.view().part(0, layout.words)) {
    if (omitted) return;
    counts =
        displaced ? Counts(layout.counts).placed_at(layout.displacements) : Counts(layout.counts);
    for (std::size_t slot = 0; slot < layout.counts.size(); ++slot) {
      blocks.emplace_back(data.part(layout.displacements[slot], layout.counts[slot]));
    }
  }

  StridedWords data;
  Counts counts;
  std::vector<Buffer> blocks;
};

template <class Op>
Request call_collective(const Communicator& comm, Name name, Form form, const Side& out,
                        const Side& in, Root root, Op op) {
  switch (name) {
    case Name::barrier:
      RETURN_CALL(barrier, );
    case Name::bcast:
      RETURN_CALL(bcast, in.data, root);
    case Name::gather:
      RETURN_CALL(gather, out.data, in.data, root);
    case Name::gatherv:
      RETURN_CALL(gatherv, out.data, in.data, in.counts, root);
    case Name::scatter:
      RETURN_CALL(scatter, out.data, in.data, root);
    case Name::scatterv:
      RETURN_CALL(scatterv, out.data, out.counts, in.data, root);
    case Name::allgather:
      RETURN_CALL(allgather, out.data, in.data);
    case Name::allgatherv:
      RETURN_CALL(allgatherv, out.data, in.data, in.counts);
    case Name::alltoall:
      RETURN_CALL(alltoall, out.data, in.data);
    case Name::alltoallv:
      RETURN_CALL(alltoallv, out.data, out.counts, in.data, in.counts);
    case Name::alltoallw:
      RETURN_CALL(alltoallw, std::vector<ConstBuffer>(out.blocks.begin(), out.blocks.end()),
                  in.blocks);
    case Name::reduce:
      RETURN_CALL(reduce, out.data, in.data, op, root);
    case Name::allreduce:
      RETURN_CALL(allreduce, out.data, in.data, op);
    case Name::scan:
      RETURN_CALL(scan, out.data, in.data, op);
    case Name::exscan:
      RETURN_CALL(exscan, out.data, in.data, op);
    case Name::reduce_scatter:
      RETURN_CALL(reduce_scatter, out.data, in.data, op);
    default:
      RETURN_CALL(reduce_scatterv, out.data, out.counts, in.data, op);
  }
}

/// Where `got` first differs from `expected`, or nothing.
std::string difference(const char* buffer, const GuardedWords& got, const Words& expected) {
  if (!got.guards_hold()) return fmt::format("a write beside the {} buffer; ", buffer);
  const Words words = got.words();
  const auto [wrong, right] = std::ranges::mismatch(words, expected);
  if (wrong == words.end()) return "";
  return fmt::format("word {} of the {} in the {} buffer is {:x} and not {:x}; ",
                     wrong - words.begin(), words.size(), buffer, *wrong, *right);
}

}  // namespace

Trial::Trial(const Network& network, const Scenario& scenario, const Manner& manner)
    : network_(network),
      scenario_(scenario),
      manner_(manner),
      model_(network.wiring, scenario),
      send_layout_(model_.send_layout(network.me)),
      receive_layout_(model_.receive_layout(network.me)),
      send_(send_layout_.words, manner.send_stride),
      receive_(std::max(receive_layout_.words, scenario.in_place ? send_layout_.words : 0),
               manner.receive_stride) {
  scenario_.in_place = scenario.in_place || scenario.collective.name == Name::bcast;
  if (manner.form == Form::persistent) request_ = call();
}

// The arguments end with this call, and so must not be needed by the request.
Request Trial::call() {
  const Communicator comm = network_.comm.with_algorithm(manner_.algorithm)
                                .with_checks(manner_.checks)
                                .with_staging(manner_.staging)
                                .with_shared_memory(manner_.shared_memory);
  const bool uses_receive =
      receive_layout_.is_used || (scenario_.collective.name == Name::bcast && send_layout_.is_used);
  const Side in(receive_, receive_layout_, scenario_.displaced,
                manner_.omits_unused && !uses_receive);
  const Side out(scenario_.in_place ? receive_ : send_, send_layout_, scenario_.displaced,
                 manner_.omits_unused && !send_layout_.is_used);
  const auto with = [&](auto op) {
    return call_collective(comm, scenario_.collective.name, manner_.form, out, in,
                           network_.root_at(scenario_.root), op);
  };
  switch (scenario_.op) {
    case Operator::sum:
      return with(op::sum);
    case Operator::min:
      return with(op::min);
    case Operator::commutative_function:
      return with(op::commutative([](Word a, Word b) { return commutative_function(a, b); }));
    default:
      return with([](Word a, Word b) { return ordered_function(a, b); });
  }
}

Words Trial::receive_memory_at_start() const {
  Words words = scenario_.in_place ? model_.sent(network_.me, run_) : Words{};
  words.resize(receive_.size(), untouched);
  return words;
}

void Trial::start() {
  send_.assign(model_.sent(network_.me, ++run_));
  receive_.assign(receive_memory_at_start());
  if (manner_.form == Form::persistent) {
    request_.start();
  } else {
    request_ = call();
  }
}

void Trial::finish() {
  request_.wait();
  Words expected = receive_memory_at_start();
  const Words before(expected.begin(), expected.begin() + receive_layout_.words);
  std::ranges::copy(model_.received(network_.me, run_, before), expected.begin());
  const std::string faults = difference("send", send_, model_.sent(network_.me, run_)) +
                             difference("receive", receive_, expected);
  if (!faults.empty()) ADD_FAILURE() << faults << description();
}

std::string Trial::description() const {
  const Neighborhood& peers = network_.wiring.members[network_.me];
  const char* const forms[] = {"blocking", "non-blocking", "persistent"};
  return fmt::format(
      "run {} of a {} {} by '{}' on member {} with sources [{}] and destinations [{}]: block {}, "
      "root {}, operator {}, displaced {}, in place {}, checks {}, staging {}, shared memory {}, "
      "omits unused {}, strides {} and {}",
      run_, forms[static_cast<int>(manner_.form)], scenario_.collective.text, manner_.algorithm,
      network_.me, fmt::join(peers.sources, " "), fmt::join(peers.destinations, " "),
      scenario_.block, scenario_.root, static_cast<int>(scenario_.op), scenario_.displaced,
      scenario_.in_place, manner_.checks, manner_.staging, manner_.shared_memory,
      manner_.omits_unused, manner_.send_stride, manner_.receive_stride);
}

Scenario random_scenario(Random& random, const Network& network, const Collective& collective) {
  const bool is_graph = network.wiring.topology == Topology::graph;

  return {.collective = collective,
          .seed = random.bits(),
          // Up to 2048 words share a message, and MPI libraries change protocol near 1024.
          .block = random.one_of({0, 1, 1, 2, 3, 7, 33, 513, 2048, 2049}),
          .root = random.between(0, network.wiring.size() - 1),
          .op = static_cast<Operator>(random.between(0, is_graph ? 2 : 3)),
          .displaced = random.coin(),
          .in_place = random.between(0, 2) == 0};
}

Manner random_manner(Random& random, const Network& network, Form form,
                     std::string_view algorithm) {
  Manner manner{.form = form,
                .algorithm = algorithm,
                .checks = random.between(0, 5) == 0,
                .staging = random.between(0, 3) == 0,
                .shared_memory = random.between(0, 2) > 0,
                .omits_unused = random.coin()};
  Random own(random.bits() + network.me);
  if (random.coin()) {
    manner.send_stride = own.between(1, 2);
    manner.receive_stride = own.one_of({1, 3});
  }
  return manner;
}

void expect_all_collectives_to_match(Random& random, const Network& network) {
  for (const Collective& collective : all_collectives) {
    for (const std::string_view algorithm : all_algorithms) {
      for (const Form form : all_forms) {
        // A refusal that all ranks agree on takes messages, so it gets fewer forms.
        if (!network.offers(collective, algorithm) && form != all_forms[random.bits() % 3])
          continue;
        const Scenario scenario = random_scenario(random, network, collective);
        const Manner manner = random_manner(random, network, form, algorithm);
        const auto run = [&] {
          Trial trial(network, scenario, manner);
          // Later runs meet whatever the first has left behind, such as a cached schedule.
          trial.run();
          if (form != Form::non_blocking) trial.run();
          if (form == Form::persistent) trial.run();
        };
        if (network.offers(collective, algorithm)) {
          EXPECT_NO_THROW(run()) << collective.text << " by " << algorithm;
        } else {
          EXPECT_THAT(run, is_refused(std::string(collective.text))) << algorithm;
        }
      }
    }
  }
}

}  // namespace cartwright::testing
