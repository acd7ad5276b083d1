#include "engine.hpp"

#include <cartwright/error.hpp>

#include "registry.hpp"

#include <fmt/format.h>

namespace cartwright::detail {
namespace {

// How long a rank that an exception takes out of a group waits for signs of the others.
constexpr std::chrono::seconds patience{3};

// Testing the sum each time would delay the calls.
constexpr unsigned polls_between_tests = 16;

constexpr std::size_t deepest_quick_nesting = 32;

// Each run of a method, in any group, is a context of its own; 0 is the program outside them.
std::uint64_t current_context = 0;
std::uint64_t last_context = 0;

/// The arguments of a personalized call are a piece for each member, each after its length.
std::span<const std::byte> take_pieces(std::span<const std::byte>& pieces, int count) {
  std::size_t end = 0;
  for (std::size_t length = 0; count > 0; --count, end += sizeof length + length)
    std::memcpy(&length, &pieces[end], sizeof length);
  return std::exchange(pieces, pieces.subspan(end)).first(end);
}

}  // namespace

GroupEngine::GroupEngine(const Communicator& members, void* object)
    : Server(members),
      self_(members.rank()),
      size_(members.size()),
      object_(object),
      courier_(comm()),
      results_(courier_, *this, self_) {
  open();
}

void GroupEngine::check_open() const {
  if (object_ == nullptr) throw std::logic_error("a stub was called after its group was destroyed");
}

std::shared_ptr<Outcome> GroupEngine::call(const CallPlan& plan, Bytes arguments) {
  check_open();
  const bool is_direct = plan.invocation == Invocation::one;
  if (is_direct && plan.source != no_rank && plan.source != plan.target) {
    throw InputError(fmt::format(
        "a call on member {} cannot return the result of member {}; call on_all() or returned()",
        plan.target, plan.source));
  }
  Label label{.invocation = plan.invocation,
              .use = plan.use,
              .origin = self_,
              .member = plan.source == no_rank ? self_ : plan.source,
              .epoch = epoch_,
              .group_calls = group_calls_,
              .ticket = ++last_ticket_,
              .context = current_context,
              .method = plan.method,
              .combiner = plan.combiner};
  if (is_direct) {
    plan.target == self_ ? queue_.add({label, std::move(arguments)})
                         : courier_.send(plan.target, labelled(std::move(arguments), label));
    ++direct_calls_[plan.target];
  } else {
    std::vector<DirectCount> counts;
    for (const auto& [member, calls] : std::exchange(direct_calls_, {}))
      counts.push_back({member, calls});
    label.direct_counts = counts.size();
    ++group_calls_;
    spread(label, std::move(arguments), counts);
  }
  return results_.expect(label);
}

std::shared_ptr<Outcome> GroupEngine::call_each(const CallPlan& plan,
                                                const std::function<Bytes(int)>& arguments_for) {
  check_open();
  Bytes pieces;
  for (const int member : route_from(self_).order) {
    const Bytes piece = arguments_for(member);
    const std::size_t length = piece.size();
    pieces.append(&length, sizeof length);
    pieces.append(piece.span().data(), length);
  }
  return call(plan, std::move(pieces));
}

void GroupEngine::spread(const Label& label, Bytes arguments, std::span<const DirectCount> counts) {
  const Route& route = route_from(label.origin);
  const bool is_personal = label.invocation == Invocation::each;
  std::span<const std::byte> rest = arguments.span();
  const std::span<const std::byte> own = is_personal ? take_pieces(rest, 1) : rest;
  for (std::size_t i = 0; i < route.children.size(); ++i) {
    Bytes message(is_personal ? take_pieces(rest, route.subtree_sizes[i]) : rest);
    message.append(counts.data(), counts.size_bytes());
    courier_.send(route.children[i], labelled(std::move(message), label));
  }
  const auto count = std::ranges::find(counts, self_, &DirectCount::member);
  queue_.add({label, is_personal ? Bytes(own.subspan(sizeof(std::size_t))) : std::move(arguments),
              count == counts.end() ? 0 : count->calls});
}

bool GroupEngine::receive() {
  std::optional<Bytes> message = courier_.receive();
  if (!message) return false;
  Label label;
  message->take_last(&label, sizeof label);
  if (label.kind != Label::Kind::call) {
    results_.receive(label, std::move(*message));
  } else if (label.invocation == Invocation::one) {
    queue_.add({label, std::move(*message)});
  } else {
    std::vector<DirectCount> counts(label.direct_counts);
    message->take_last(counts.data(), std::span(counts).size_bytes());
    spread(label, std::move(*message), counts);
  }
  return true;
}

std::optional<std::size_t> GroupEngine::next_call() {
  const std::optional<std::size_t> first = queue_.first(epoch_);
  // A long method would hold up the members to whom this one is passing a long call on.
  if (!first || courier_.needs_attention()) return std::nullopt;
  if (queue_.depth() < deepest_quick_nesting) return first;
  // If each call that waits started the next of a long queue, the stack would overflow. So those
  // that no one waits for nest ever more slowly. They still do, as a method may count on one.
  if (const std::optional<std::size_t> awaited = queue_.first_awaited(epoch_)) return awaited;
  if (!nests_at_)
    nests_at_ = Clock::now() + std::chrono::milliseconds(queue_.depth() - deepest_quick_nesting);
  return Clock::now() < *nests_at_ ? std::nullopt : first;
}

bool GroupEngine::run_next() {
  if (queue_.size() == 0) return false;
  const std::optional<std::size_t> place = next_call();
  if (!place) return false;
  nests_at_.reset();
  const IncomingCall call = queue_.start(*place);
  const Label& label = call.label;
  const bool keeps_result = label.use == ResultUse::combined ||
                            (label.use == ResultUse::returned &&
                             (label.invocation == Invocation::one || label.member == self_));
  const std::uint64_t outer_context = std::exchange(current_context, ++last_context);
  Bytes value;
  std::optional<MemberFailure> failure;
  try {
    if (is_abandoned()) throw std::runtime_error("an exception has taken it out of the group");
    value = method_with(label.method)(object_, call.arguments.span(), keeps_result);
  } catch (...) {
    failure = MemberFailure::current(self_);
  }
  current_context = outer_context;
  queue_.finish();
  nests_at_.reset();
  failure ? results_.report(label, std::move(*failure)) : results_.report(label, std::move(value));
  return true;
}

void GroupEngine::serve() {
  receive();
  run_next();
  if (is_abandoned()) has_closed();
}

void GroupEngine::serve_arrived() {
  // MPI may find a message only after the test in which it took it in.
  for (int misses = 0; misses < 2;) misses = receive() ? 0 : misses + 1;
  for (std::size_t calls = queue_.size(); calls > 0 && queue_.first(epoch_);) {
    run_next() ? void(--calls) : void(receive());
  }
}

bool GroupEngine::has_settled(bool is_closing) {
  if (!quiescence_.is_counting()) {
    if (queue_.first(epoch_)) return false;
    quiescence_.count(comm(), courier_.sent(), courier_.received(), is_closing);
    polls_ = 0;
  }
  if (polls_++ % polls_between_tests != 0 || !quiescence_.test()) return false;
  ++epoch_;
  return true;
}

void GroupEngine::settle() {
  wait_until([&] { return has_settled(/*is_closing=*/false); });
}

// A member that is only in `serve()` goes on afterwards, and may still call this one.
bool GroupEngine::has_closed() {
  if (!has_settled(/*is_closing=*/true) || !quiescence_.were_all_closing()) return false;
  close();
  courier_.close();
  results_.give_up("the group ended before every member had made this combined call");
  return true;
}

bool GroupEngine::shut_down() {
  bool is_closed = false;
  if (mpi_is_running()) {
    const bool is_unwinding = std::uncaught_exceptions() > 0;
    Clock::time_point deadline = Clock::now() + patience;
    std::uint64_t activity = 0;
    wait_until([&] {
      is_closed = has_closed();
      if (is_closed || !is_unwinding) return is_closed;
      const std::uint64_t latest = last_context + courier_.received();
      if (std::exchange(activity, latest) != latest) deadline = Clock::now() + patience;
      return Clock::now() > deadline;
    });
  }
  object_ = nullptr;
  return is_closed;
}

}  // namespace cartwright::detail
