#pragma once

// A program declares each key of its cases once. The driver checks a case against that, and makes
// the schema for editors and the table of keys from it.

#include <cstdint>
#include <string>
#include <vector>

namespace cartwright::driver {

struct Key;

/// What a key takes as its value. The functions in `takes` make one.
struct Form {
  /// One for each of those functions.
  enum class Kind {
    number,
    positive,
    count,
    formula,
    property,
    term,
    text,
    file,
    word,
    list,
    keys,
    one_of,
    named,
    none
  };

  Kind kind = Kind::none;
  std::vector<Key> keys;
  std::vector<std::string> words = {};
  std::vector<Form> item = {};      ///< of a list, or of what has names: one form
  std::vector<Form> shortcut = {};  ///< see `or_just`: at most one form
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::string title = {};  ///< see `called`

  /// Within a form that holds itself, as a shape does: gives that form, whose title this one has.
  const Form& (*whole)() = nullptr;

  /// This form, or a single value or a list of the form `other` in its place.
  [[nodiscard]] Form or_just(Form other) const;

  /// This form under a name such as "SHAPE", so that the table of keys explains it only once.
  [[nodiscard]] Form called(std::string name) const;

  /// The key of this name, in any letter case, or null.
  [[nodiscard]] const Key* find(const std::string& name) const;
};

/// A key of a case file.
struct Key {
  /// Whether a case must have the key, and whether a restart may have another value.
  enum Rule {
    optional,
    required,
    changeable,  ///< optional, and no part of the problem that a checkpoint belongs to
  };

  std::string name;  ///< in lower case
  Form form;
  std::string meaning = {};  ///< for users: the unit and the default, in Markdown
  Rule rule = optional;
};

/// The forms of values.
namespace takes {

/// A finite number, or a formula of the parameters such as 2*pi*r. Read it with CaseNode::number.
Form number();

/// The same, above 0.
Form positive();

/// A whole number within these bounds. Read it with CaseNode::integer.
Form count(std::int64_t least, std::int64_t most = 1'000'000'000'000'000);

/// A number, or a formula in x, y, z and t. Read it with CaseNode::expression.
Form formula();

/// A number, or a formula in the temperature T. Read it with CaseNode::property.
Form property();

/// A number, or a formula that may read fields. Read it with CaseNode::term.
Form term();

/// A name that the user chooses, in which the letter case counts. Read it with CaseNode::name.
Form text();

/// A file's name; read it with Job::path_of. A restart is refused if the file has changed.
Form file();

/// One of `words`, in any letter case. Read it with CaseNode::word.
Form word(std::vector<std::string> words);

/// True or false. Read it with CaseNode::boolean.
Form boolean();

/// A list, or its only item alone. Read it with CaseNode::items.
Form list(Form item);

/// A number for each axis. Read it with CaseNode::point.
Form point();

/// Any of these keys. Read them with CaseNode::at and CaseNode::find.
Form keys(std::vector<Key> keys);

/// Exactly one of these keys. Read it with CaseNode::only.
Form one_of(std::vector<Key> keys);

/// Values under names that the user chooses. Read them with CaseNode::entries.
Form named(Form item);

/// A `condition` for each of the faces x_min to z_max, and a default. Read them with read_walls.
Form faces(const Form& condition);

/// For a key that users will try but that does not exist: it is refused with the key's meaning.
Form nothing();

}  // namespace takes
}  // namespace cartwright::driver
