#pragma once

#include <cartwright/comm/communicator.hpp>
#include <cartwright/comm/stub.hpp>

namespace cartwright {

/// One object on each rank of a communicator's `base()`, whose methods any of those ranks can call.
/// There is no thread: a member runs the calls for it while it waits in the library.
template <class T>
class Group {
 public:
  /// Each member makes its object from its own arguments. If that throws on any, this does on all.
  /// Collective.
  template <class... Arguments>
    requires std::constructible_from<T, Arguments...>
  explicit Group(const Communicator& comm, Arguments&&... arguments) : members_(comm.base()) {
    members_.fail_together(
        [&] { object_ = std::make_shared<T>(std::forward<Arguments>(arguments)...); });
    engine_ = detail::open_group(members_, typeid(T), object_.get());
  }

  /// The members' objects may be of different classes that derive from T. Collective.
  template <std::derived_from<T> Derived>
  Group(const Communicator& comm, std::unique_ptr<Derived> object)
      : members_(comm.base()),
        object_(std::move(object)),
        engine_(detail::open_group(members_, typeid(T), object_.get())) {}

  /// Takes over the group. Its stubs stay valid.
  Group(Group&&) noexcept = default;
  Group& operator=(Group&&) = delete;

  /// Serves until all members are here and all calls have run. Collective.
  ~Group() {
    if (engine_) detail::close_group(engine_);
  }

  /// This member's number.
  [[nodiscard]] int rank() const { return members_.rank(); }
  /// The number of members.
  [[nodiscard]] int size() const { return members_.size(); }
  /// The members' ranks, fully connected.
  [[nodiscard]] const Communicator& comm() const { return members_; }

  /// This rank's own.
  [[nodiscard]] T& object() const { return *object_; }

  /// As in `stub<&T::name>()`. Local.
  template <auto Method>
    requires detail::RemoteMethodOf<Method, T>
  [[nodiscard]] Stub<typename detail::TypesOf<Method>::Signature> stub() const {
    return {engine_, detail::EnrolledMethod<T, Method>::id};
  }

  /// Serves until every member is here or in the destructor, and all calls have run. Then it throws
  /// a MemberError if one of this rank's calls with a discarded result has failed. Collective.
  void serve() const { detail::serve_with_all(*engine_); }

  /// Runs the calls that have arrived, and waits for no others. Local.
  void serve_pending() const { detail::serve_arrived(*engine_); }

  /// Runs calls as they arrive, until `is_done()`. Local.
  void serve_until(const std::function<bool()>& is_done) const {
    detail::Server::wait_until(is_done);
  }

 private:
  Communicator members_;
  std::shared_ptr<T> object_;  // which remembers the class to destroy
  std::shared_ptr<detail::GroupEngine> engine_;
};

}  // namespace cartwright
