#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace cartwright {

/// What a checkpoint holds beside its fields: texts and numbers by name. Numbers come back exactly.
class CheckpointValues {
 public:
  /// Stores a text under `name`, in place of any earlier value.
  void set(const std::string& name, std::string text) { texts_[name] = std::move(text); }
  /// The same for a real number.
  void set(const std::string& name, double number);
  /// The same for an integer.
  template <std::integral Integer>
  void set(const std::string& name, Integer integer) {
    set(name, std::to_string(integer));
  }

  /// Whether a value has that name.
  [[nodiscard]] bool contains(const std::string& name) const { return texts_.contains(name); }

  // These throw an InputError if there is no such value, or it is of another kind.

  /// Any value, as text.
  [[nodiscard]] const std::string& text(const std::string& name) const;
  /// A real number or an integer.
  [[nodiscard]] double number(const std::string& name) const;
  /// An integer.
  [[nodiscard]] std::int64_t integer(const std::string& name) const;

  /// All values, as texts by name.
  [[nodiscard]] const std::map<std::string, std::string>& texts() const { return texts_; }

 private:
  std::map<std::string, std::string> texts_;
};

}  // namespace cartwright
