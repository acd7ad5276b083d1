#include <cartwright/comm/request.hpp>

#include "running/operation.hpp"

#include <stdexcept>

namespace cartwright {

Request::Request() = default;

Request::Request(std::unique_ptr<detail::Operation> operation, bool persistent)
    : operation_(std::move(operation)), persistent_(persistent) {}

Request::Request(Request&&) noexcept = default;

Request& Request::operator=(Request&& other) noexcept {
  if (this == &other) return *this;
  detail::Operation::retire(std::move(operation_));
  operation_ = std::move(other.operation_);
  persistent_ = other.persistent_;
  return *this;
}

Request::~Request() { detail::Operation::retire(std::move(operation_)); }

detail::Operation& Request::operation() const {
  if (!operation_) throw std::logic_error("the request is empty");
  return *operation_;
}

void Request::start() {
  if (!persistent_) {
    throw std::logic_error("only a persistent request, as from alltoall_init, can be started");
  }
  operation().start();
}

bool Request::test() { return !operation_ || operation_->test(); }

void Request::wait() {
  if (operation_) operation_->wait();
}

Status Request::status() const {
  const std::optional<Status> status = operation().status();
  if (!status) {
    throw std::logic_error("only a receive has a status, once wait() or test() has completed it");
  }
  return *status;
}

ScheduleSummary Request::summary() const { return operation().summary(); }

MPI_Request Request::release_handle() & { return operation().hand_out(); }

void wait_all(std::span<Request> requests) {
  std::exception_ptr first_failure;
  for (Request& request : requests) {
    try {
      request.wait();
    } catch (...) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace cartwright
