#include "io/table/dictionary.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "tussock/table.h"

namespace tussock::table {

std::uint32_t Dictionary::code_of(std::string_view name) {
  const auto known = codes_.find(name);
  return (known != codes_.end() ? known : codes_.emplace(name, codes_.size()).first)->second;
}

Dictionary::Merged Dictionary::merge(std::span<const Dictionary* const> dictionaries, char decimal) {
  struct Entry {
    bool is_text;
    double value;
    std::string_view name;
    std::uint32_t* position;
  };
  Merged merged;
  merged.positions.reserve(dictionaries.size());
  std::vector<Entry> entries;
  for (const Dictionary* dictionary : dictionaries) {
    std::vector<std::uint32_t>& positions = merged.positions.emplace_back(dictionary->size());
    for (const auto& [name, code] : dictionary->codes_) {
      const double value = parse_number(name, decimal).value_or(NAN);
      entries.push_back({std::isnan(value), std::isnan(value) ? 0 : value, name, &positions[code]});
    }
  }
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::tie(entry.is_text, entry.value, entry.name); });
  for (const Entry& entry : entries) {
    if (merged.names.empty() || merged.names.back() != entry.name) merged.names.emplace_back(entry.name);
    *entry.position = merged.names.size() - 1;
  }
  return merged;
}

}  // namespace tussock::table
