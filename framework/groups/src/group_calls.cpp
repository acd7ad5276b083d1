#include <cartwright/detail/group_calls.hpp>

#include <cartwright/error.hpp>

#include "engine.hpp"

#include <fmt/format.h>

namespace cartwright::detail {

std::shared_ptr<GroupEngine> open_group(const Communicator& members, const std::type_info& type,
                                        void* object) {
  const Communicator everyone = members.unchecked();
  everyone.require_same("class of a group", type.name());
  everyone.fail_together([&] {
    if (object != nullptr) return;
    throw InputError(fmt::format(
        "rank {} gives a group a null pointer; each member needs an object", members.rank()));
  });
  return std::make_shared<GroupEngine>(members, object);
}

void close_group(const std::shared_ptr<GroupEngine>& group) noexcept {
  if (!group->shut_down()) {
    static auto& abandoned = *new std::vector<std::shared_ptr<GroupEngine>>;
    abandoned.push_back(group);
  }
  const std::exception_ptr failure = group->take_lost_failure();
  if (failure && std::uncaught_exceptions() == 0 && mpi_is_running()) Server::end_job(failure);
}

void serve_with_all(GroupEngine& group) {
  group.settle();
  if (const std::exception_ptr failure = group.take_lost_failure()) std::rethrow_exception(failure);
}

void serve_arrived(GroupEngine& group) { group.serve_arrived(); }

int own_member(const GroupEngine& group) { return group.self(); }

int checked_member(const GroupEngine& group, int member) {
  if (member >= 0 && member < group.size()) return member;
  throw InputError(fmt::format("rank {} names the member {} of a group whose members are 0 to {}",
                               group.self(), member, group.size() - 1));
}

std::shared_ptr<Outcome> start_call(GroupEngine& group, const CallPlan& plan, Bytes arguments) {
  return group.call(plan, std::move(arguments));
}

std::shared_ptr<Outcome> start_personalized_call(GroupEngine& group, const CallPlan& plan,
                                                 const std::function<Bytes(int)>& arguments_for) {
  return group.call_each(plan, arguments_for);
}

bool poll(const Outcome& outcome) {
  if (!outcome.is_ready) Server::take_turn();
  return outcome.is_ready;
}

void await(const Outcome& outcome) {
  Server::wait_until([&] { return outcome.is_ready; });
  if (outcome.failure) std::rethrow_exception(outcome.failure);
}

}  // namespace cartwright::detail
