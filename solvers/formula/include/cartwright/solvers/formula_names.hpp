#pragma once

#include <cartwright/solvers/table.hpp>

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cartwright {

/// The parameters and tables that formulas may use. Like all names in a formula, theirs match in
/// any letter case. A formula keeps what it needs of them.
class FormulaNames {
 public:
  /// A parameter's number, or a table.
  using Meaning = std::variant<double, Table>;

  /// Throws an InputError if a formula could not have `name`, or if it means something else there.
  static void check(std::string_view name);

  /// All that has the form of a name in the text of a formula, as it is typed.
  static std::vector<std::string> words_in(std::string_view formula);

  /// Throws an InputError if `check` does, or if the name is taken.
  void add(const std::string& name, Meaning meaning);

  /// Null if there is no such name.
  [[nodiscard]] const Meaning* find(std::string_view name) const;

  /// All names, as they were added.
  [[nodiscard]] const std::vector<std::string>& all() const { return all_; }

 private:
  std::map<std::string, Meaning> by_lower_case_;
  std::vector<std::string> all_;
};

}  // namespace cartwright
