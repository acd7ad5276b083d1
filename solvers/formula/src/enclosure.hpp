#pragma once

#include "interval.hpp"
#include "table_index.hpp"

#include <array>
#include <span>
#include <vector>

namespace cartwright::detail {

inline constexpr int variable_count = 4;

using Program = std::vector<Instruction>;

/// Values of x, y, z and t, and intervals of them.
using Place = std::array<double, variable_count>;
using Cover = std::array<Interval, variable_count>;

Cover cover_of(const Scope& scope);
Place middle(const Cover& cover);

/// The part of a program that ends at some instruction and gives one value.
struct Subtree {
  int begin;
  unsigned variables;           // a bit each
  std::array<int, 3> operands;  // where they end; a missing one repeats the first
};

std::vector<Subtree> subtrees_of(std::span<const Instruction> program);

/// What interval arithmetic can tell of a formula within a cover. Nodes are indices into the
/// program. It keeps its last results, so each thread needs its own.
class Enclosure {
 public:
  explicit Enclosure(Program program);

  [[nodiscard]] int root() const { return static_cast<int>(program_.size()) - 1; }
  [[nodiscard]] ExpressionOp operation(int node) const { return program_[node].operation; }
  [[nodiscard]] const Subtree& subtree(int node) const { return subtrees_[node]; }
  [[nodiscard]] bool has_tables() const { return has_tables_; }

  /// Of a lookup.
  [[nodiscard]] const TableIndex& table(int node) const { return index_of(program_[node]); }

  /// Finds the range of every node, and returns the formula's.
  const ValueRange& enclose(const Cover& cover);

  // These tell of the last cover.

  [[nodiscard]] const ValueRange& range(int node) const { return ranges_[node]; }

  /// The variables with which a node's value changes.
  [[nodiscard]] unsigned varying(int node) const { return varying_[node]; }

  /// The operands, as bits, whose changes can reach a node's value.
  [[nodiscard]] unsigned live_operands(int node) const { return live_[node]; }

  /// The nodes that change and whose changes can reach the result, operands first.
  const std::vector<int>& live_nodes();

  [[nodiscard]] bool may_switch(int node, Kinks kinks = Kinks::all) const;
  [[nodiscard]] double roughness(int node) const;

  /// Evaluates a node and all below it at a place, and returns its value.
  double evaluate(const Place& place, int node);
  double evaluate(const Place& place) { return evaluate(place, root()); }

  /// At the last place.
  [[nodiscard]] std::span<const double> values() const { return values_; }

  /// The side of a node's switch on which a place lies.
  double branch_at(const Place& place, int node, Kinks kinks);

 private:
  [[nodiscard]] unsigned find_live_operands(int node) const;

  /// The kinks that are not sharp are too many to follow if the table is dense, or if several
  /// variables make a slanted surface of each. They then count as roughness.
  [[nodiscard]] Kinks kinks_of(int lookup, Kinks wanted) const;

  Program program_;
  bool has_tables_ = false;
  std::vector<Subtree> subtrees_;
  std::vector<ExpressionOp> enclosed_as_;  // a product of a part with itself is its square
  std::vector<ValueRange> ranges_;
  std::vector<unsigned> varying_;
  std::vector<unsigned> live_;
  std::vector<int> live_nodes_;
  std::vector<int> pending_;
  std::vector<double> values_;
};

}  // namespace cartwright::detail
