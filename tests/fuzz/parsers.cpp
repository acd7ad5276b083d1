#include "fuzz/parsers.hpp"

#include <cartwright/comm/network_profile.hpp>
#include <cartwright/error.hpp>
#include <cartwright/images/npy_header.hpp>
#include <cartwright/mapping/machine.hpp>
#include <cartwright/mapping/traffic_record.hpp>
#include <cartwright/stencil.hpp>

#include "case/case_file.hpp"
#include "checkpoint_header.hpp"
#include "mending/edges.hpp"
#include "mending/mend.hpp"
#include "terms/lowering.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <tuple>

namespace cartwright::testing {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Call>
bool is_accepted(const Call& call) {
  try {
    std::ignore = call();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void read_in_every_way(driver::CaseNode node) {
  namespace takes = driver::takes;
  static const driver::Form count = takes::count(0);
  static const driver::Form wall =
      takes::one_of({{"temperature", takes::list(count)}, {"flux", takes::named(count)}})
          .or_just(takes::boolean());
  is_accepted([&] {
    driver::CaseNode copy = node;
    check_keys(copy, wall);
    return copy.only().key;
  });
  node.form = &count;
  for (driver::CaseNode& child : node.children) child.form = &count;
  require(!node.where.empty(), "a value does not know its place");
  if (is_accepted([&] { return node.integer(); }))
    require(std::abs(static_cast<double>(node.integer()) - node.number()) <= 1e-9,
            "a count was rounded");
  is_accepted([&] { return node.point(2); });
  is_accepted([&] { return node.expression(); });
  is_accepted([&] { return node.word_of({"explicit", "true"}); });
  for (const driver::CaseNode& child : node.children) read_in_every_way(child);
}

/// What follows "--set " is an override.
void parse_case(std::string_view bytes) {
  const std::string text(bytes);
  const std::size_t flag = text.find("--set ");
  std::vector<std::string> overrides;
  if (flag != std::string::npos) overrides.push_back(text.substr(flag + 6));
  read_in_every_way(driver::parse_case(text.substr(0, flag), "case.yaml", overrides));
}

void parse_expression(std::string_view bytes) {
  const Expression formula = Expression::parse(bytes);
  const double now = formula({0.3, -2, 5}, 1);
  if (!formula.depends_on_time() && !std::isnan(now))
    require(now == formula({0.3, -2, 5}, 2), "a formula without t changes in time");
}

void parse_term(std::string_view bytes) {
  const TermNames names{{"u", "v", "T"}, 2, 4, moore(2, 4)};
  const Term term = Term::parse(bytes, names);
  for (const auto& [input, component, offset] : summarize({&term, 1}).reads) {
    require(input < 3 && offset.z == 0 && std::max(std::abs(offset.x), std::abs(offset.y)) <= 4,
            "a term reads what it may not");
  }
  detail::Lowering lowering(detail::Lowering::By::rows, nullptr);
  lowering.add(term, {detail::Leaf::Kind::output});
  const detail::RowProgram program = lowering.program();
  for (const detail::RowInstruction& each : program.code) {
    for (const detail::Slot slot : {each.a, each.b, each.third}) {
      require(slot.stream == 0 ? slot.offset < program.intermediates * detail::widest_strip
                               : slot.stream < program.streams,
              "a program leaves its memory");
    }
  }
}

void parse_table(std::string_view bytes) {
  const std::vector<TableRow> rows = parse_table_rows(bytes, "trace.csv");
  for (const auto between : {Table::Interpolation::linear, Table::Interpolation::step}) {
    FormulaNames names;
    require(is_accepted([&] {
              names.add("f", Table(rows, between));
              return true;
            }),
            "rows that were read make no table");
    const Expression formula = Expression::parse("f(t)", "", names);
    for (const TableRow& row : rows)
      require(formula({}, row.argument) == row.value, "a table misses its own row");
    const Scope all{{}, {}, {rows.front().argument, rows.back().argument}};
    require(std::isfinite(formula.mean(all)), "a table has no mean");
    require(formula.switch_times(all, 9).size() <= rows.size(),
            "a table switches between its rows");
  }
}

void parse_stl(std::string_view bytes) {
  const detail::StlFile file = detail::parse_stl(bytes, "body.stl");
  require(!file.triangles.empty(), "a mesh has no triangle");
  is_accepted([&] {
    detail::Surface surface = detail::mend(file, "body.stl", 1);
    require(detail::EdgeTable(surface).open().empty(), "a mended mesh is open");
    return surface;
  });
}

void parse_npy(std::string_view bytes) {
  const NpyHeader header = parse_npy_header(bytes, bytes.size(), "array.npy");
  require(header.length <= bytes.size(), "a header is longer than its file");
  if (std::ranges::count(header.shape, 0U) > 0) return;
  std::uint64_t room = (bytes.size() - header.length) / header.bytes;
  for (const std::uint64_t extent : header.shape) room /= extent;
  require(room > 0, "an array is larger than its file");
}

void parse_nodes(std::string_view bytes) {
  const Machine machine = Machine::parse(bytes);
  require(std::reduce(machine.node_sizes().begin(), machine.node_sizes().end()) == machine.ranks(),
          "the nodes do not hold the ranks");
}

void parse_offsets(std::string_view bytes) {
  const Stencil stencil = Stencil::parse_offsets(bytes);
  for (const Offset& offset : stencil.neighbors())
    require(std::ssize(offset) == stencil.dimension(), "an offset has other axes than its stencil");
}

void parse_traffic(std::string_view bytes) {
  const TrafficRecord record = parse_traffic_record(bytes, "record");
  require(text_of(parse_traffic_record(text_of(record), "record")) == text_of(record),
          "a record does not read back");
  if (record.ranks > 1000) return;
  const auto grid = find_grid(record.edges, record.ranks);
  require(!grid || grid->size() == record.ranks, "the grid has other ranks than the record");
}

void parse_profile(std::string_view bytes) {
  const NetworkProfile profile = cartwright::parse_profile(bytes, "profile");
  require(!text_of(profile).empty() && !profile.locations.empty(), "no rank is listed");
}

/// A fuzzer would not guess the checksum, so it also gets one for free.
void parse_checkpoint(std::string_view bytes) {
  is_accepted([&] { return detail::parse_checkpoint_header(bytes, "state.h5"); });
  const auto header = detail::parse_checkpoint_header(detail::sealed(bytes), "state.h5");
  for (const auto& [name, text] : header.values.texts()) {
    is_accepted([&] { return header.values.number(name); });
    is_accepted([&] { return header.values.integer(name); });
  }
  const std::string text = detail::text_of(header);
  require(is_accepted([&] { return detail::parse_checkpoint_header(text, "state.h5"); }) &&
              detail::text_of(detail::parse_checkpoint_header(text, "state.h5")) == text,
          "a header does not read back");
}

}  // namespace

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> all{{"case", parse_case},
                                                 {"checkpoint", parse_checkpoint},
                                                 {"expression", parse_expression},
                                                 {"nodes", parse_nodes},
                                                 {"npy", parse_npy},
                                                 {"offsets", parse_offsets},
                                                 {"profile", parse_profile},
                                                 {"stl", parse_stl},
                                                 {"table", parse_table},
                                                 {"term", parse_term},
                                                 {"traffic", parse_traffic}};
  return all;
}

}  // namespace cartwright::testing
