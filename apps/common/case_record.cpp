#include "common/case_record.hpp"

#include <cartwright/comm/checksum.hpp>
#include <cartwright/text.hpp>
#include <cartwright/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

namespace cartwright::app {
namespace {

using Kind = CaseNode::Kind;

const std::vector<std::string> changeable{
    "time.end", "time.steps", "time.steady", "time.steps_per_pass",
    "probes",   "output",     "checkpoint",  "parallel"};

bool may_change(const std::string& path) {
  return std::ranges::any_of(changeable, [&](const std::string& key) {
    return path == key || path.starts_with(key + '.');
  });
}

std::string checksum_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> chunk(1 << 20);
  std::uint64_t size = 0;
  std::uint64_t sum = 0;
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    sum += checksum(std::as_bytes(std::span(chunk).first(file.gcount())), 1, size);
    size += file.gcount();
  }
  return fmt::format("{:016x}", sum);
}

void record(CheckpointValues& values, const CaseNode& node, const std::string& path) {
  if (node.kind == Kind::scalar) {
    values.set("case." + path, node.text);
  } else if (node.kind == Kind::list) {
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      const bool is_lone = node.children.size() == 1 && node.children[0].kind == Kind::scalar;
      record(values, node.children[i], is_lone ? path : fmt::format("{}[{}]", path, i));
    }
  } else if (node.children.empty() && path.find('.') != std::string::npos) {
    values.set("case." + path, "{}");  // a face may be no more than a key
  } else {
    const bool has_names = path == "obstacles" || path == "probes";
    std::vector<std::string> keys;
    for (const CaseNode& child : node.children) {
      keys.push_back(has_names ? child.key : lowercase(child.key));
      record(values, child, path.empty() ? keys.back() : path + '.' + keys.back());
    }
    // Where obstacles overlap, their order counts.
    if (path == "obstacles" && !keys.empty())
      values.set("case." + path, fmt::format("[{}]", fmt::join(keys, ", ")));
  }
}

bool names_a_file(const std::string& key) {
  return key.ends_with(".shape.stl.file") || key.ends_with(".shape.voxels.file");
}

/// Alike for 1e-3 and 0.001, and for words and formulas in any letter case and spacing.
std::string meaning_of(std::string text) {
  if (const std::optional<double> number = parse_number(text)) return fmt::to_string(*number);
  std::erase_if(text, [](unsigned char letter) { return letter <= ' '; });
  return lowercase(text);
}

/// How `key` has changed, if it has.
std::optional<std::string> change_of(const std::string& key, const CheckpointValues& now,
                                     const CheckpointValues& earlier) {
  // Flows in checkpoints of format 1 may have run with this heat capacity unasked.
  if (key == "case.thermal.heat_capacity" && !earlier.contains(key)) {
    if (meaning_of(now.text(key)) == "1") return std::nullopt;
    return "the checkpoint was written without this, which lets only 1 go on from it";
  }
  if (!earlier.contains(key)) return "the checkpoint was written without this";
  if (!now.contains(key))
    return fmt::format("the checkpoint was written with {}: {}", key.substr(5), earlier.text(key));
  if (names_a_file(key)) {
    if (now.text("file." + key) == earlier.text("file." + key)) return std::nullopt;
    return "the file's content has changed since the checkpoint was written";
  }
  if (meaning_of(now.text(key)) == meaning_of(earlier.text(key))) return std::nullopt;
  return fmt::format("the checkpoint was written with {}, not {}", earlier.text(key),
                     now.text(key));
}

}  // namespace

CheckpointValues record_case(const Job& job) {
  CheckpointValues of_case;
  record(of_case, job.root, "");
  CheckpointValues values = of_case;
  values.set("program", job.program);
  for (const auto& [key, text] : of_case.texts()) {
    if (!names_a_file(key) || may_change(key.substr(5))) continue;
    std::string sum =
        job.world.rank() == 0 ? checksum_of(job.options.case_file.parent_path() / text) : "";
    job.world.bcast(sum);
    values.set("file." + key, sum);
  }
  return values;
}

void check_same_problem(const Job& job, const CheckpointValues& now,
                        const CheckpointValues& earlier) {
  const std::string writer = earlier.contains("program") ? earlier.text("program") : "";
  if (writer != job.program) {
    throw InputError(fmt::format("the checkpoint in '{}' is from {}; restart it with that",
                                 job.options.output.string(),
                                 writer.empty() ? "another program" : writer));
  }
  for (const CheckpointValues* values : {&now, &earlier}) {
    for (const auto& [key, text] : values->texts()) {
      if (!key.starts_with("case.") || may_change(key.substr(5))) continue;
      const std::optional<std::string> change = change_of(key, now, earlier);
      if (!change) continue;
      job.root.nearest(key.substr(5))
          .fail(fmt::format("{}. A restart may change only {}; for anything else, start a new run",
                            *change, fmt::join(changeable, ", ")));
    }
  }
}

}  // namespace cartwright::app
