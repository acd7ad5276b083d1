#include "stl_file.hpp"

#include <cartwright/error.hpp>
#include <cartwright/images/mapped_file.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <bit>
#include <charconv>

namespace cartwright::detail {
namespace {

constexpr std::size_t header_bytes = 84;    // any text, then the number of triangles
constexpr std::size_t triangle_bytes = 50;  // a normal, three corners, two spare bytes
constexpr std::size_t most_triangles = 20'000'000;
constexpr std::size_t most_bytes = 4'000'000'000;

std::uint32_t little_endian(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  for (std::size_t i = 0; i < 4; ++i)
    word |= std::uint32_t{static_cast<unsigned char>(bytes[offset + i])} << (8 * i);
  return word;
}

[[noreturn]] void refuse_as_too_large(const std::string& name) {
  throw InputError(
      fmt::format("{}: an STL file may have {} triangles and {}; export it coarser, as detail "
                  "below the size of a cell is lost anyway",
                  name, most_triangles, format_bytes(most_bytes)));
}

/// The first word does not tell, as many binary files begin with "solid" too.
bool is_binary(std::string_view bytes) {
  if (bytes.size() >= header_bytes &&
      bytes.size() == header_bytes + triangle_bytes * little_endian(bytes, header_bytes - 4))
    return true;
  // It may be damaged. A count below 2^24 has a zero byte, and so have most triangles.
  return bytes.substr(0, header_bytes + triangle_bytes).find('\0') != std::string_view::npos;
}

/// Part 0 is the normal, and the others are the corners.
Point point_in(std::string_view bytes, std::size_t triangle, std::size_t part) {
  const std::size_t offset = header_bytes + triangle_bytes * triangle + 12 * part;
  const auto at = [&](std::size_t axis) -> double {
    return std::bit_cast<float>(little_endian(bytes, offset + 4 * axis));
  };
  return {at(0), at(1), at(2)};
}

Triangle triangle_in(std::string_view bytes, std::size_t index) {
  return {point_in(bytes, index, 1), point_in(bytes, index, 2), point_in(bytes, index, 3)};
}

/// Tells a triangle that the header does not count from other bytes after the last. Writers give
/// a normal the length 1, or leave it as the cross product, or give none.
bool looks_like_a_triangle(std::string_view bytes, std::size_t index) {
  const auto [a, b, c] = triangle_in(bytes, index);
  const Point normal = point_in(bytes, index, 0);
  const Point beside = normal - cross(b - a, c - a);
  const double square = dot(normal, normal);
  return dot(a, a) + dot(b, b) + dot(c, c) < 1e18 &&
         (square == 0 || std::isnan(square) || std::abs(square - 1) < 0.02 ||
          dot(beside, beside) < 0.01 * square);
}

StlFile read_binary(std::string_view bytes, const std::string& name) {
  if (bytes.size() < header_bytes) {
    throw InputError(
        fmt::format("{}: it is cut short at {} bytes, within the header; export or copy it again",
                    name, bytes.size()));
  }
  std::size_t count = little_endian(bytes, header_bytes - 4);
  const std::size_t present = (bytes.size() - header_bytes) / triangle_bytes;
  const bool ends_evenly = bytes.size() == header_bytes + triangle_bytes * present;
  StlFile file;
  if (count > present) {
    file.if_cut_short = fmt::format(
        "{}: it is cut short in triangle {}, or is no STL file: the header counts {} triangles, "
        "which take {} bytes, not {}; export or copy it again, or save it as UTF-8 if it is text",
        name, present + 1, count, header_bytes + triangle_bytes * count, bytes.size());
    if (!ends_evenly || present == 0) throw InputError(*file.if_cut_short);
  }
  if (count > present || (count == 0 && ends_evenly)) count = present;
  while (count < present && count <= most_triangles && looks_like_a_triangle(bytes, count)) ++count;
  if (count > most_triangles) refuse_as_too_large(name);
  file.triangles.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (const Point corner : file.triangles.emplace_back(triangle_in(bytes, i))) {
      if (is_finite(corner)) continue;
      throw InputError(file.if_cut_short.value_or(fmt::format(
          "{}: triangle {} has the vertex ({:g}, {:g}, {:g}); coordinates must be finite numbers",
          name, i + 1, corner.x, corner.y, corner.z)));
    }
  }
  return file;
}

class TextReader {
 public:
  TextReader(std::string_view text, std::string name) : rest_(text), name_(std::move(name)) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  }

  std::vector<Triangle> read() {
    std::vector<Triangle> triangles;
    advance();
    do {
      if (!is("solid")) refuse("'solid', with which an ASCII STL file begins");
      skip_name();
      while (is("facet")) {
        if (triangles.size() == most_triangles) refuse_as_too_large(name_);
        triangles.push_back(facet());
      }
      if (!is("endsolid")) refuse("'facet' or 'endsolid'");
      skip_name();
    } while (has_more_facets());
    return triangles;
  }

 private:
  Triangle facet() {
    expect("facet");
    if (is("normal")) {
      for (int i = 0; i < 4; ++i) advance();
    }
    expect("outer");
    expect("loop");
    Triangle triangle;
    for (Point& corner : triangle) {
      expect("vertex");
      for (int axis = 0; axis < 3; ++axis) corner[axis] = number();
    }
    if (is("vertex")) refuse("'endloop', as a facet has three vertices");
    expect("endloop");
    expect("endfacet");
    return triangle;
  }

  double number() {
    const char* end = word_.data() + word_.size();
    double value = 0;
    const auto result =
        std::from_chars(word_.data() + (word_.starts_with('+') ? 1 : 0), end, value);
    if (word_.find(',') != std::string_view::npos)
      refuse("a number with a decimal point and no comma");
    if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value))
      refuse("a finite number, such as -1.5e-3");
    advance();
    return value;
  }

  static bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }

  /// Some writers give a solid or a facet a line with its color.
  void advance() {
    for (next_word(); is("color") || is("colour"); next_word()) skip_line();
  }

  /// Other bytes after the last solid do no harm.
  [[nodiscard]] bool has_more_facets() const {
    TextReader ahead = *this;
    while (!ahead.word_.empty() && !ahead.is("solid") && !ahead.is("facet") && !ahead.is("vertex"))
      ahead.next_word();
    return !ahead.word_.empty();
  }

  void next_word() {
    for (; !rest_.empty() && is_space(rest_.front()); rest_.remove_prefix(1)) {
      if (rest_.front() == '\n' || (rest_.front() == '\r' && !rest_.starts_with("\r\n"))) ++line_;
    }
    word_ = rest_.substr(0, std::ranges::find_if(rest_, is_space) - rest_.begin());
    rest_.remove_prefix(word_.size());
  }

  void skip_line() { rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size())); }

  /// A solid's name is the rest of the line.
  void skip_name() {
    skip_line();
    advance();
  }

  [[nodiscard]] bool is(std::string_view keyword) const {
    return std::ranges::equal(
        word_, keyword, [](char c, char lower) { return c == lower || c == lower - 'a' + 'A'; });
  }

  void expect(std::string_view keyword) {
    if (!is(keyword)) refuse(fmt::format("'{}'", keyword));
    advance();
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    if (rest_.empty()) {
      throw InputError(fmt::format("{}:{}: it is cut short: expected {}; export or copy it again",
                                   name_, line_, expected));
    }
    std::string shown(word_.substr(0, 40));
    std::ranges::replace_if(shown, [](unsigned char c) { return c > '~'; }, '?');
    throw InputError(fmt::format("{}:{}: expected {}, not '{}'", name_, line_, expected, shown));
  }

  std::string_view rest_;
  std::string_view word_;  // empty at the end
  std::string name_;
  std::int64_t line_ = 1;
};

}  // namespace

StlFile read_stl(const std::filesystem::path& path) {
  return parse_stl(MappedFile(path, "STL file").bytes(), path.string());
}

StlFile parse_stl(std::string_view bytes, const std::string& name) {
  if (bytes.size() > most_bytes) refuse_as_too_large(name);
  StlFile file =
      is_binary(bytes) ? read_binary(bytes, name) : StlFile{TextReader(bytes, name).read()};
  if (file.triangles.empty())
    throw InputError(fmt::format("{}: it has no triangles; export it with a body selected", name));
  return file;
}

}  // namespace cartwright::detail
