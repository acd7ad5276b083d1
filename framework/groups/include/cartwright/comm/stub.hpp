#pragma once

#include <cartwright/comm/future.hpp>
#include <cartwright/detail/group_combiners.hpp>
#include <cartwright/detail/group_methods.hpp>

namespace cartwright {

/// A remote method with the signature `Result(Arguments...)`.
template <class Signature>
class Stub;

/// A method of a group's objects, with where it runs and what becomes of its results. Each setting
/// returns a changed copy. A variable can be set to any stub with the same signature, and one
/// without a result to any with the same parameters.
template <class Result, class... Arguments>
class Stub<Result(Arguments...)> {
 public:
  /// Of no method, to be set later.
  Stub() = default;
  /// For the library; call Group::stub.
  Stub(std::shared_ptr<detail::GroupEngine> engine, detail::FunctionId method)
      : group_(std::move(engine)), plan_{.method = method, .target = detail::own_member(group())} {}

  /// Calls wait as they did, and drop the result.
  template <class Other>
    requires(std::is_void_v<Result> && !std::is_void_v<Other>)
  Stub(const Stub<Other(Arguments...)>& other)
      : group_(other.group_), plan_(other.plan_), personalize_(other.personalize_) {}

  // Where the method runs.

  /// On the caller's own object; the default.
  [[nodiscard]] Stub local() const { return on(detail::own_member(group())); }

  /// On one member. Throws an InputError if the group has no such member.
  [[nodiscard]] Stub on(int member) const {
    Stub stub = invoked(detail::Invocation::one);
    stub.plan_.target = detail::checked_member(group(), member);
    return stub;
  }

  /// On all members, with the same arguments.
  [[nodiscard]] Stub on_all() const { return invoked(detail::Invocation::all); }

  /// On all members, each with the arguments that `personalize(member, arguments...)` returns on
  /// the caller: one value, or a tuple of several.
  template <class Function>
    requires std::is_invocable_r_v<std::tuple<Arguments...>, const Function&, int,
                                   const Arguments&...>
  [[nodiscard]] Stub on_each(Function personalize) const {
    Stub stub = invoked(detail::Invocation::each);
    stub.personalize_ = [personalize = std::move(personalize)](int member,
                                                               const Arguments&... arguments) {
      const std::tuple<Arguments...> own = personalize(member, arguments...);
      return std::apply(detail::packed<Arguments...>, own);
    };
    return stub;
  }

  // What becomes of the results.

  /// A call does not wait. If the method throws, the caller's next `serve()` does.
  [[nodiscard]] Stub<void(Arguments...)> discarded() const {
    return with_result(detail::ResultUse::discarded);
  }

  /// A call waits for all members that it runs on, and gives the result of the only one, or else of
  /// the caller's own object; the default.
  [[nodiscard]] Stub returned() const { return with_result(detail::ResultUse::returned); }

  /// The same with the result of `member`.
  [[nodiscard]] Stub returned_from(int member) const {
    Stub stub = returned();
    stub.plan_.source = detail::checked_member(group(), member);
    return stub;
  }

  /// By a built-in operator or an associative function without state, in rank order. If the call is
  /// on one member, then every member makes such a call, as in an allreduce, and all get the
  /// result.
  template <detail::CombinerOf<Result> Op>
  [[nodiscard]] Stub combined(const Op& /*op*/) const {
    Stub stub = with_result(detail::ResultUse::combined);
    stub.plan_.combiner = detail::EnrolledCombiner<Result, Op>::id;
    return stub;
  }

  /// The same by a plain function, as in `combined<&merge>()`.
  template <auto Function>
    requires detail::CombinerOf<detail::FixedFunction<Function>, Result>
  [[nodiscard]] Stub combined() const {
    return combined(detail::FixedFunction<Function>{});
  }

  // Calls. The arguments are copied before they return.

  /// Calls the method, and serves until its result is there. Throws a MemberError if it threw.
  Result operator()(const Arguments&... arguments) const { return async(arguments...).get(); }

  /// The same without waiting.
  Future<Result> async(const Arguments&... arguments) const {
    if (!personalize_)
      return Future<Result>(detail::start_call(group(), plan_, detail::packed(arguments...)));
    return Future<Result>(detail::start_personalized_call(
        group(), plan_, [&](int member) { return personalize_(member, arguments...); }));
  }

 private:
  template <class>
  friend class Stub;

  [[nodiscard]] detail::GroupEngine& group() const {
    if (!group_) throw std::logic_error("the stub is empty; set it to one from Group::stub");
    return *group_;
  }

  [[nodiscard]] Stub invoked(detail::Invocation invocation) const {
    Stub stub = *this;
    stub.plan_.invocation = invocation;
    stub.personalize_ = nullptr;
    return stub;
  }

  [[nodiscard]] Stub with_result(detail::ResultUse use) const {
    Stub stub = *this;
    stub.plan_.use = use;
    stub.plan_.source = no_rank;
    stub.plan_.combiner = 0;
    return stub;
  }

  std::shared_ptr<detail::GroupEngine> group_;
  detail::CallPlan plan_;
  std::function<detail::Bytes(int, const Arguments&...)> personalize_;
};

}  // namespace cartwright
