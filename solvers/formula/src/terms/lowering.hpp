#pragma once

#include "machine/row_program.hpp"
#include "term_node.hpp"

namespace cartwright::detail {

/// Turns terms into one graph, with a stream for each row of values that they read or write.
class Lowering {
 public:
  /// By rows, what is the same along x is given. By cells, all comes from streams.
  enum class By { rows, cells };

  /// Without a `geometry` the spacings are unknown, and the graph is only good for counting.
  /// `aliases` has the index by which each input is to go; by default its own.
  Lowering(By by, const Geometry* geometry, std::vector<int> aliases = {});

  /// Adds a result, for values that are staggered along these axes.
  void add(const Term& term, const Leaf& output, Axes staggered = 0);

  [[nodiscard]] RowProgram program() const { return compile(flow_, results_); }
  [[nodiscard]] TermSummary summary() const;

  /// The same for the same formulas.
  [[nodiscard]] std::size_t fingerprint() const;

  /// An input's is at the offset 0 along x. The first stands for the machine's own.
  [[nodiscard]] const std::vector<Leaf>& streams() const { return streams_; }
  [[nodiscard]] const std::vector<Leaf>& givens() const { return givens_; }

 private:
  int lower(const TermNode& node, Cell offset, Axes staggered);
  int lower_leaf(Leaf leaf, Cell offset, Axes staggered);
  int index_in(std::vector<Leaf>& list, const Leaf& leaf);

  By by_;
  const Geometry* geometry_;
  std::vector<int> aliases_;
  Dataflow flow_;
  std::vector<RowResult> results_;
  std::vector<Leaf> streams_{Leaf{Leaf::Kind::spacing}};
  std::vector<Leaf> givens_;
  std::map<std::tuple<Leaf::Kind, std::uint32_t, int, int, int, int>, int> indices_;
  std::map<std::tuple<const TermNode*, int, int, int, Axes>, int> lowered_;
  int operations_ = 0;
};

}  // namespace cartwright::detail
