#pragma once
// An exception as text, so that one rank can tell the others.

#include <cartwright/error.hpp>

#include <functional>
#include <string>

namespace cartwright::detail {

/// What `work` throws on `rank`, or an empty text. `context` begins the message of anything but an
/// InputError.
inline std::string failure_of(const std::function<void()>& work, int rank,
                              const std::string& context = {}) {
  try {
    work();
    return {};
  } catch (const InputError& error) {
    return 'I' + error.setting() + '\0' + error.what();
  } catch (const std::exception& error) {
    return 'E' + context + error.what();
  } catch (...) {
    return 'E' + context + "rank " + std::to_string(rank) + " threw an exception of unknown type";
  }
}

/// Throws it as the InputError that it was, or else as an Error.
[[noreturn]] inline void throw_failure(const std::string& failure) {
  if (failure.front() == 'E') throw Error(failure.substr(1));
  const std::size_t end = failure.find('\0');
  throw InputError(failure.substr(end + 1), failure.substr(1, end - 1));
}

}  // namespace cartwright::detail
