#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cartwright {

/// All bytes of a user's file. Throws an InputError if it cannot be read or has over `most_bytes`;
/// `what` names the kind of file in that message.
std::string read_bytes(const std::filesystem::path& path, std::string_view what,
                       std::size_t most_bytes);

/// UTF-8 without a byte-order mark, and with a line feed at the end of each line.
std::string plain_text(std::string text);

/// Both of these, for a file that must be text in UTF-8.
std::string read_text(const std::filesystem::path& path, std::string_view what,
                      std::size_t most_bytes);

/// Up to `count` bytes from the beginning of a regular file. Anything else gives none.
std::string first_bytes(const std::filesystem::path& path, std::size_t count);

/// Writes `content` beside `path` and renames it into place, so that no reader ever sees a part of
/// it and a failure leaves an earlier file whole.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Adds all of `content` to a file that exists, or nothing, and waits until it is on the disk.
void append_to_file(const std::filesystem::path& path, std::string_view content);

/// Where a file grows until it is complete.
std::filesystem::path partial_path(const std::filesystem::path& path);

/// Renames the complete file from there to `path`.
void move_into_place(const std::filesystem::path& path);

}  // namespace cartwright
