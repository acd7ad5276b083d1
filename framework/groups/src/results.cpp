#include "results.hpp"

namespace cartwright::detail {
namespace {

using Kind = Label::Kind;

constexpr int root_of_reductions = 0;

MemberFailure failure_in(const Label& label, const Bytes& body) {
  return {label.member, {reinterpret_cast<const char*>(body.span().data()), body.size()}};
}

}  // namespace

std::shared_ptr<Outcome> Results::expect(const Label& call) {
  if (call.use == ResultUse::discarded) return nullptr;
  auto outcome = std::make_shared<Outcome>();
  Awaited& awaited = awaited_.emplace_hint(awaited_.end(), call.ticket, Awaited{outcome})->second;
  if (call.use == ResultUse::combined && call.invocation == Invocation::one) {
    awaited.combiner = call.combiner;
    awaited.reduction = ++last_reduction_;
    reductions_[awaited.reduction] = outcome;
  }
  return outcome;
}

void Results::report(const Label& call, Bytes value) {
  if (call.use == ResultUse::discarded) return;
  if (call.invocation == Invocation::one) return reply(Kind::value, call, std::move(value));
  const bool is_wanted = call.use == ResultUse::combined || call.member == self_;
  collect(call.origin, call.ticket,
          is_wanted ? Tally(self_, std::move(value), call.combiner) : Tally());
}

void Results::report(const Label& call, MemberFailure failure) {
  if (call.use != ResultUse::discarded && call.invocation != Invocation::one)
    return collect(call.origin, call.ticket, Tally(std::move(failure)));
  reply(call.use == ResultUse::discarded ? Kind::lost_failure : Kind::failure, call,
        Bytes(std::as_bytes(std::span(failure.message))));
}

void Results::reply(Kind kind, const Label& call, Bytes body) {
  const Label label{.kind = kind, .member = self_, .ticket = call.ticket};
  call.origin == self_ ? receive(label, std::move(body))
                       : courier_.send(call.origin, labelled(std::move(body), label));
}

void Results::receive(const Label& label, Bytes body) {
  switch (label.kind) {
    case Kind::lost_failure:
      if (!lost_failure_) lost_failure_ = failure_in(label, body).exception();
      return;
    case Kind::tally:
      return collect(label.origin, label.ticket, Tally::read(body.span()));
    case Kind::verdict:
      return announce(label.ticket, body);
    default:
      return receive_reply(label, std::move(body));
  }
}

void Results::receive_reply(const Label& label, Bytes body) {
  const Awaited awaited = std::move(awaited_.extract(label.ticket).mapped());
  const bool has_failed = label.kind == Kind::failure;
  if (awaited.combiner != 0) {
    collect(Label::all_members, awaited.reduction,
            has_failed ? Tally(failure_in(label, body))
                       : Tally(self_, std::move(body), awaited.combiner));
  } else if (has_failed) {
    *awaited.outcome = {.is_ready = true, .failure = failure_in(label, body).exception()};
  } else {
    *awaited.outcome = {.is_ready = true, .value = std::move(body)};
  }
}

void Results::collect(int origin, std::uint64_t ticket, Tally tally) {
  const Route& route =
      server_.route_from(origin == Label::all_members ? root_of_reductions : origin);
  const auto place = collections_.try_emplace({origin, ticket}).first;
  place->second.tally.add(std::move(tally));
  if (++place->second.parts <= route.children.size()) return;
  Tally whole = std::move(collections_.extract(place).mapped().tally);
  whole.fold(self_);
  if (route.parent >= 0) {
    courier_.send(
        route.parent,
        labelled(whole.message(), {.kind = Kind::tally, .origin = origin, .ticket = ticket}));
  } else if (origin == Label::all_members) {
    announce(ticket, whole.message());
  } else {
    *awaited_.extract(ticket).mapped().outcome = std::move(whole).outcome();
  }
}

void Results::announce(std::uint64_t reduction, const Bytes& verdict) {
  for (const int child : server_.route_from(root_of_reductions).children)
    courier_.send(child,
                  labelled(Bytes(verdict.span()), {.kind = Kind::verdict, .ticket = reduction}));
  *reductions_.extract(reduction).mapped() = Tally::read(verdict.span()).outcome();
}

void Results::give_up(const std::string& reason) {
  const std::exception_ptr failure = MemberFailure{self_, reason}.exception();
  for (const auto& [ticket, awaited] : std::exchange(awaited_, {}))
    *awaited.outcome = {.is_ready = true, .failure = failure};
  for (const auto& [number, outcome] : std::exchange(reductions_, {}))
    *outcome = {.is_ready = true, .failure = failure};
}

}  // namespace cartwright::detail
