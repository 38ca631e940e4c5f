#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace tussock::table {

/// Numbers the distinct texts of a column as one thread meets them. Only a new text is copied.
class Dictionary {
 public:
  std::uint32_t code_of(std::string_view name);
  std::size_t size() const { return codes_.size(); }

  struct Merged {
    std::vector<std::string> names;                     ///< In the order that TextColumn describes.
    std::vector<std::vector<std::uint32_t>> positions;  ///< In `names`, by dictionary and code.
  };
  static Merged merge(std::span<const Dictionary* const> dictionaries, char decimal);

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> codes_;
};

}  // namespace tussock::table
