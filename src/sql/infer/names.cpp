#include "sql/infer/names.h"

#include <algorithm>
#include <format>

#include "model/text.h"

namespace galena {
namespace {

bool is_upper(char letter) {
  return letter >= 'A' && letter <= 'Z';
}

bool is_lower(char letter) {
  return letter >= 'a' && letter <= 'z';
}

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool has_common_prefix(const TableProfile& table) {
  const std::string& first = table.columns.front().name;
  const size_t end = first.find('_');
  return end <= 3 && table.columns.size() > 1 && std::ranges::all_of(table.columns, [&](const ColumnProfile& column) {
           return column.name.starts_with(first.substr(0, end + 1));
         });
}

}  // namespace

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (size_t index = 0; index < name.size(); ++index) {
    const char letter = name[index];
    const bool in_word =
        is_upper(letter) || is_lower(letter) || is_digit(letter) || static_cast<uint8_t>(letter) >= 0x80;
    if (!in_word || (is_upper(letter) && index > 0 && is_lower(name[index - 1]))) words.emplace_back();
    if (in_word) words.back() += lower_case({&letter, 1});
  }
  std::erase(words, "");
  return words;
}

ColumnName::ColumnName(const TableProfile& table, size_t column) : words(words_of(table.columns[column].name)) {
  if (words.size() > 1 && has_common_prefix(table)) words.erase(words.begin());
  stem = join_text(words, "");
  for (const std::string_view ending : {"id", "key", "code", "sk", "fk", "pk", "no", "uuid"}) {
    // Only "key" is trusted inside a word: "paid" is no id.
    if (words.empty() || (words.back() != ending && (ending != "key" || !stem.ends_with(ending)))) continue;
    stem.erase(stem.size() - ending.size());
    is_key = true;
    break;
  }
}

std::string row_noun(std::string_view table) {
  std::vector<std::string> words = words_of(table);
  std::erase_if(words, [](const std::string& word) { return word == "dim" || word == "lookup" || word == "tbl"; });
  std::string noun = join_text(words, "");
  if (noun.ends_with("ies")) return noun.substr(0, noun.size() - 3) + "y";
  if (noun.ends_with("sses") || noun.ends_with("uses") || noun.ends_with("ches"))
    return noun.substr(0, noun.size() - 2);
  if (noun.ends_with('s') && !noun.ends_with("ss") && !noun.ends_with("us")) noun.pop_back();
  return noun;
}

std::string fresh_name(std::string_view name, std::set<std::string>& taken) {
  std::string stem = join_text(words_of(name), "_");
  if (stem.empty()) stem = "data";
  if (is_digit(stem.front())) stem.insert(0, "t_");
  std::string result = stem;
  for (int number = 2; !taken.insert(result).second; ++number) result = std::format("{}_{}", stem, number);
  return result;
}

}  // namespace galena
