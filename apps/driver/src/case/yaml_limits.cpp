#include "case/yaml_limits.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace cartwright::driver {
namespace {

using YAML::anchor_t;
using YAML::Mark;
using Style = YAML::EmitterStyle::value;

class Counter final : public YAML::EventHandler {
 public:
  std::set<int> unquoted;

  void read(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(*this)) {
    }
  }

  void OnDocumentStart(const Mark& mark) override {
    if (std::exchange(document_at_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a comma or a bracket stands alone");
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark& mark, anchor_t /*anchor*/) override { count(mark, 0); }
  void OnAlias(const Mark& mark, anchor_t /*anchor*/) override { count(mark, 0); }
  void OnScalar(const Mark& mark, const std::string& tag, anchor_t /*anchor*/,
                const std::string& /*value*/) override {
    if (tag == "?") unquoted.insert(mark.pos);
    count(mark, 0);
  }
  void OnSequenceStart(const Mark& mark, const std::string& /*tag*/, anchor_t /*anchor*/,
                       Style /*style*/) override {
    count(mark, 1);
  }
  void OnMapStart(const Mark& mark, const std::string& /*tag*/, anchor_t /*anchor*/,
                  Style /*style*/) override {
    count(mark, 1);
  }
  void OnSequenceEnd() override { --depth_; }
  void OnMapEnd() override { --depth_; }

 private:
  void count(const Mark& mark, int deeper) {
    depth_ += deeper;
    // Keys count here too.
    if (++values_ > 2 * most_values || depth_ > deepest_nesting) throw TooLarge(mark);
  }

  int values_ = 0;
  int depth_ = 0;
  int document_at_ = -1;
};

}  // namespace

void check_yaml_size(const std::string& text) {
  // The scanner would hold all brackets and commas of a line at once.
  const auto opens_a_value = [](char letter) {
    return letter == ',' || letter == '[' || letter == '{';
  };
  if (std::ranges::count_if(text, opens_a_value) > most_values) throw TooLarge(Mark::null_mark());
  Counter().read(text);
}

std::set<int> find_unquoted(std::string text) {
  if (text.find('!') == std::string::npos) return {};
  std::ranges::replace(text, '!', '+');
  Counter counter;
  try {
    counter.read(text);
  } catch (const YAML::Exception&) {  // NOLINT(bugprone-empty-catch): the text had a true tag
  }
  return counter.unquoted;
}

}  // namespace cartwright::driver
