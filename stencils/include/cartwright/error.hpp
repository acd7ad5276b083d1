#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace cartwright {

/// A failure that a collective call throws on every rank, so that all can handle it together.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An Error that the caller can mend by changing an argument, a setting or a file.
class InputError : public Error {
 public:
  /// `message` says what is wrong and how to mend it. `setting` names the argument at fault.
  explicit InputError(const std::string& message, std::string setting = {})
      : Error(message), setting_(std::move(setting)) {}

  /// The setting at fault, such as "cells", or empty. It lets a program point into its input file.
  [[nodiscard]] const std::string& setting() const { return setting_; }

 private:
  std::string setting_;
};

}  // namespace cartwright
