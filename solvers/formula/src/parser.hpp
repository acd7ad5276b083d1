#pragma once

#include <cartwright/solvers/formula_names.hpp>

#include "vocabulary.hpp"

#include <span>

namespace cartwright::detail {

/// The grammar of all formulas, by recursive descent from the loosest operator to the tightest. A
/// subclass has the variables of its kind of formula, and gets values and operations in postfix
/// order.
class Parser {
 public:
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  virtual ~Parser() = default;

 protected:
  Parser(std::string_view text, std::string setting, const FormulaNames& names);

  /// Reads all of the text.
  void parse();

  virtual void push_number(double number) = 0;
  virtual void emit(ExpressionOp operation, const Table* table) = 0;

  /// Reads the value that begins with `word()`, if that is a name of the subclass.
  virtual bool take_own_name() = 0;

  [[nodiscard]] virtual std::vector<std::string> own_names() const = 0;

  [[noreturn]] void fail(const std::string& what) const;

  /// The name that comes next, in lower case.
  [[nodiscard]] std::string_view word() const;
  [[nodiscard]] std::string typed_word() const { return text_.substr(next_, word().size()); }

  bool take(std::string_view symbol);

  /// Reads a formula within this one.
  void formula() { nested(&Parser::disjunction); }

  /// Reads those of a function, with their parentheses.
  void arguments(std::string_view function, int count);

 private:
  void refuse_foreign_sign() const;
  [[noreturn]] void fail_after_value(std::string_view expected);
  [[noreturn]] void fail_on_unknown_name() const;
  bool at_end();
  const vocabulary::Named* take_any(std::span<const vocabulary::Named> symbols);
  void chain(std::span<const vocabulary::Named> symbols, void (Parser::*operand)());
  void nested(void (Parser::*part)());
  void disjunction();
  void conjunction();
  void negation();
  void sum();
  void product();
  void signed_power();
  void value();
  void number();
  void name();
  void defined_name(const FormulaNames::Meaning& meaning);

  std::string text_;
  std::string lower_;  // ends in a null, so one character may be read past the text
  std::string setting_;
  const FormulaNames& names_;
  std::size_t next_ = 0;
  int nesting_ = 0;
};

}  // namespace cartwright::detail
