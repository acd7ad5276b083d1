#pragma once

#include <cartwright/error.hpp>

#include <gmock/gmock.h>

#include <string>

namespace cartwright::testing {

// The matchers that most tests use.
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Matches a call that throws a `Failure` whose message holds all of `parts`.
template <class Failure, class... Parts>
auto fails_with(const Parts&... parts) {
  return ::testing::ThrowsMessage<Failure>(::testing::AllOf(HasSubstr(parts)...));
}

/// The same for an InputError.
template <class... Parts>
auto is_refused(const Parts&... parts) {
  return fails_with<InputError>(parts...);
}

/// The InputError that `call` throws; its message is empty if there is none.
template <class Call>
InputError refusal_of(const Call& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error;
  }
  return InputError("");
}

}  // namespace cartwright::testing
