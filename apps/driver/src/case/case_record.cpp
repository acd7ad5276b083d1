#include "case/case_record.hpp"

#include <cartwright/comm/checksum.hpp>
#include <cartwright/driver/program.hpp>
#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "case/case_file.hpp"
#include "case/definitions.hpp"
#include "case/made_at.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <fstream>

namespace cartwright::driver {
namespace {

/// The paths of the keys below `form` that a restart may change.
std::vector<std::string> changeable_in(const Form& form, const std::string& prefix = {}) {
  std::vector<std::string> paths;
  for (const Key& key : form.keys) {
    if (key.rule == Key::changeable) paths.push_back(prefix + key.name);
    for (std::string& path : changeable_in(key.form, prefix + key.name + '.'))
      paths.push_back(std::move(path));
  }
  return paths;
}

bool is_among(const std::vector<std::string>& keys, const std::string& path) {
  return std::ranges::any_of(keys, [&](const std::string& key) {
    return path == key || path.starts_with(key + '.') || path.starts_with(key + '[');
  });
}

/// A folder stands for its slices.
std::string checksum_of(const std::filesystem::path& path) {
  std::vector<char> chunk(1 << 20);
  std::uint64_t size = 0;
  std::uint64_t sum = 0;
  std::error_code error;
  for (const std::filesystem::path& part :
       std::filesystem::is_directory(path, error) ? Image::slices_in(path) : std::vector{path}) {
    std::ifstream file(part, std::ios::binary);
    while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
      sum += checksum(std::as_bytes(std::span(chunk).first(file.gcount())), 1, size);
      size += file.gcount();
    }
  }
  return fmt::format("{:016x}", sum);
}

/// A formula's words t and T in their order, as only the letter case tells the time from a field T.
std::string letters_t_in(std::string_view formula) {
  const auto is_in_word = [&](std::size_t at) {
    return at < formula.size() &&
           (std::isalnum(static_cast<unsigned char>(formula[at])) != 0 || formula[at] == '_');
  };
  std::string letters;
  for (std::size_t at = 0; (at = formula.find_first_of("tT", at)) != std::string_view::npos; ++at) {
    if ((at == 0 || !is_in_word(at - 1)) && !is_in_word(at + 1)) letters += formula[at];
  }
  return letters;
}

void record(CheckpointValues& values, const Job& job, const CaseNode& node,
            const std::string& path) {
  if (node.kind == CaseNode::Kind::scalar) {
    values.set("case." + path, node.text);
    const Form& form = node.form->item.empty() ? *node.form : node.form->item.front();
    if (form.kind == Form::Kind::text) values.set("exact.case." + path, 1);
    if (form.kind == Form::Kind::term) values.set("t.case." + path, letters_t_in(node.text));
    if (form.kind != Form::Kind::file) return;
    std::string sum = made_at(
        node, job, [&] { return job.world.rank() == 0 ? checksum_of(job.path_of(node)) : ""; });
    job.world.bcast(sum);
    values.set("file.case." + path, sum);
  } else if (node.kind == CaseNode::Kind::list) {
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      const bool is_lone =
          node.children.size() == 1 && node.children[0].kind == CaseNode::Kind::scalar;
      record(values, job, node.children[i], is_lone ? path : fmt::format("{}[{}]", path, i));
    }
  } else if (node.children.empty() && path.find('.') != std::string::npos) {
    values.set("case." + path, "{}");  // a face may be no more than a key
  } else {
    const bool has_names = node.form->kind == Form::Kind::named;
    std::vector<std::string> keys;
    for (const CaseNode& child : node.children) {
      if (holds_definitions(job, child)) continue;
      keys.push_back(has_names ? child.key : lowercase(child.key));
      record(values, job, child, path.empty() ? keys.back() : path + '.' + keys.back());
    }
    // Their order may count, as that of obstacles does where they overlap.
    if (has_names && path != "probes" && !keys.empty())
      values.set("case." + path, fmt::format("[{}]", fmt::join(keys, ", ")));
  }
}

/// Alike for 1e-3 and 0.001, and for words and formulas in any letter case and spacing.
std::string meaning_of(std::string text) {
  if (const std::optional<double> number = parse_number(text)) return fmt::to_string(*number);
  std::erase_if(text, [](unsigned char letter) { return letter <= ' '; });
  return lowercase(text);
}

/// How `key` has changed, if it has.
std::optional<std::string> change_of(const Program& program, const std::string& key,
                                     const CheckpointValues& now, const CheckpointValues& earlier) {
  const auto former = program.former_defaults.find(key.substr(5));
  if (former != program.former_defaults.end() && !earlier.contains(key)) {
    if (meaning_of(now.text(key)) == former->second) return std::nullopt;
    return fmt::format("the checkpoint was written without this, which lets only {} go on from it",
                       former->second);
  }
  if (!earlier.contains(key)) return "the checkpoint was written without this";
  if (!now.contains(key))
    return fmt::format("the checkpoint was written with {}: {}", key.substr(5), earlier.text(key));
  if (now.contains("file." + key) && earlier.contains("file." + key)) {
    if (now.text("file." + key) == earlier.text("file." + key)) return std::nullopt;
    return "the file's content has changed since the checkpoint was written";
  }
  const bool case_counts =
      now.contains("exact." + key) || (now.contains("t." + key) && earlier.contains("t." + key) &&
                                       now.text("t." + key) != earlier.text("t." + key));
  if (case_counts ? now.text(key) == earlier.text(key)
                  : meaning_of(now.text(key)) == meaning_of(earlier.text(key)))
    return std::nullopt;
  return fmt::format("the checkpoint was written with {}, not {}", earlier.text(key),
                     now.text(key));
}

}  // namespace

CheckpointValues record_case(const Job& job) {
  CheckpointValues values;
  record(values, job, job.root, "");
  for (const CaseNode* definition : definitions_in_use(job, /*in_changeable_keys=*/false))
    record(values, job, *definition, lowercase(definition->path));
  values.set("program", job.program.name);
  return values;
}

void check_same_problem(const Job& job, const CheckpointValues& now,
                        const CheckpointValues& earlier) {
  const std::string writer = earlier.contains("program") ? earlier.text("program") : "";
  if (writer != job.program.name) {
    throw InputError(fmt::format("the checkpoint in '{}' is from {}; restart it with that",
                                 job.options.output.string(),
                                 writer.empty() ? "another program" : writer));
  }
  const std::vector<std::string> changeable = changeable_in(*job.root.form);
  for (const CheckpointValues* values : {&now, &earlier}) {
    for (const auto& [key, text] : values->texts()) {
      if (!key.starts_with("case.") || is_among(changeable, key.substr(5))) continue;
      const std::optional<std::string> change = change_of(job.program, key, now, earlier);
      if (!change) continue;
      job.root.nearest(key.substr(5))
          .fail(
              fmt::format("{}. A restart may change only {}{}; for anything else, start a new run",
                          *change, fmt::join(changeable, ", "),
                          definitions_of(job).empty()
                              ? ""
                              : ", and the parameters and tables that nothing else uses"));
    }
  }
}

}  // namespace cartwright::driver
