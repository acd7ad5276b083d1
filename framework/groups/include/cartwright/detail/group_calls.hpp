#pragma once

// Calls on a group, without their types.

#include <cartwright/detail/bytes.hpp>
#include <cartwright/detail/server.hpp>

#include <exception>
#include <typeinfo>

namespace cartwright::detail {

class GroupEngine;

/// Names a function on all ranks, whose addresses for it differ.
using FunctionId = std::uint64_t;

using MethodBody = Bytes (*)(void* object, std::span<const std::byte> arguments, bool keeps_result);

struct Combiner {
  Bytes (*combine)(std::span<const std::byte> left, std::span<const std::byte> right);
  bool is_commutative;
};

// These run before `main`, for each function that the program may ask another rank to run.
FunctionId enroll(const std::type_info& name, MethodBody body);
FunctionId enroll(const std::type_info& name, Combiner combiner);

enum class Invocation : std::uint8_t { one, all, each };
enum class ResultUse : std::uint8_t { discarded, returned, combined };

struct CallPlan {
  FunctionId method = 0;
  FunctionId combiner = 0;
  int target = 0;        // of Invocation::one
  int source = no_rank;  // of a result that is returned; by default the target, or else the caller
  Invocation invocation = Invocation::one;
  ResultUse use = ResultUse::returned;
};

struct Outcome {
  bool is_ready = false;
  Bytes value = {};
  std::exception_ptr failure = {};
};

/// Collective.
std::shared_ptr<GroupEngine> open_group(const Communicator& members, const std::type_info& type,
                                        void* object);

/// Serves until all members are here and all calls have run.
void close_group(const std::shared_ptr<GroupEngine>& group) noexcept;

void serve_with_all(GroupEngine& group);
void serve_arrived(GroupEngine& group);

int own_member(const GroupEngine& group);

/// Returns `member`, or throws an InputError.
int checked_member(const GroupEngine& group, int member);

// Both give null for a result that is discarded.
std::shared_ptr<Outcome> start_call(GroupEngine& group, const CallPlan& plan, Bytes arguments);
std::shared_ptr<Outcome> start_personalized_call(GroupEngine& group, const CallPlan& plan,
                                                 const std::function<Bytes(int)>& arguments_for);

bool poll(const Outcome& outcome);

/// Throws the failure, if there is one.
void await(const Outcome& outcome);

}  // namespace cartwright::detail
