#pragma once

#include <cartwright/driver/keys.hpp>
#include <cartwright/solvers/expression.hpp>
#include <cartwright/solvers/property.hpp>
#include <cartwright/solvers/term.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright::driver {

/// A value in a case file that knows where it was written. A call that finds it unfit throws an
/// InputError that names that place. Keys and words match in any letter case.
struct CaseNode {
  /// What YAML found.
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::empty;
  std::string text;   ///< of a scalar
  std::string key;    ///< as typed; empty in a list
  std::string path;   ///< "materials[0].density"
  std::string where;  ///< "case.yaml:4", or the `--set` argument
  std::vector<CaseNode> children;
  bool has_decimal_commas = false;      ///< a list that looks like [0,5, 1,0]
  const Form* form = nullptr;           ///< as the program has declared it
  const FormulaNames* names = nullptr;  ///< the case's parameters and tables

  /// Refuses the case, with this value's place in front of `message`.
  [[noreturn]] void fail(const std::string& message) const;

  /// Refuses the case, as this value is not what is `expected`, such as "an even number".
  [[noreturn]] void fail_as_not(const std::string& expected) const;

  /// Whether this is the value of the key `name`.
  [[nodiscard]] bool is(std::string_view name) const;

  /// The value at `keys`, which is one key or a path such as "time.end"; null if the case has none.
  [[nodiscard]] const CaseNode* find(std::string_view keys) const;

  /// The same for a value that the case must have.
  [[nodiscard]] const CaseNode& at(std::string_view keys) const;

  /// The node whose `path` is `setting`, or its nearest ancestor that exists.
  [[nodiscard]] const CaseNode& nearest(std::string_view setting) const;

  /// The entry that was chosen from takes::one_of. If that was given as a word, the word itself.
  [[nodiscard]] const CaseNode& only() const { return children.empty() ? *this : children.front(); }

  /// A map's entries; an empty value has none.
  [[nodiscard]] const std::vector<CaseNode>& entries() const;

  /// A list's items; a lone scalar is a list of one.
  [[nodiscard]] std::vector<CaseNode> items() const;

  /// A list with one item for each axis.
  [[nodiscard]] std::vector<CaseNode> items(int dimension) const;

  /// The value of takes::number or takes::positive.
  [[nodiscard]] double number() const;

  /// The number at `keys`, if the case has one.
  [[nodiscard]] std::optional<double> number(std::string_view keys) const;

  /// The value of takes::count.
  [[nodiscard]] std::int64_t integer() const;

  /// The count at `keys`, if the case has one.
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view keys) const;

  /// The value of takes::formula.
  [[nodiscard]] Expression expression() const;

  /// The formula at `keys`, if the case has one.
  [[nodiscard]] std::optional<Expression> expression(std::string_view keys) const;

  /// The value of takes::property.
  [[nodiscard]] Property property() const;

  /// The property at `keys`, if the case has one.
  [[nodiscard]] std::optional<Property> property(std::string_view keys) const;

  /// The value of takes::term. Unless `known` has other names, it gets the case's parameters and
  /// tables.
  [[nodiscard]] Term term(TermNames known) const;

  /// The value of takes::text.
  [[nodiscard]] std::string name() const;

  /// The value of takes::word, spelled as it was declared.
  [[nodiscard]] std::string word() const;

  /// The same, where only some of the `words` suit this case.
  [[nodiscard]] std::string word_of(const std::vector<std::string>& words) const;

  /// The value of takes::boolean. It may be typed as yes, no, on or off too.
  [[nodiscard]] bool boolean() const { return word() == "true"; }

  /// The value of takes::point, with 0 along the axes beyond `dimension`.
  [[nodiscard]] Point point(int dimension) const;
};

}  // namespace cartwright::driver
