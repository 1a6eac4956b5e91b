#include "sql/query/statement_shape.h"

#include <algorithm>

namespace galena {
namespace {

// Any such number is an INTEGER to DuckDB.
constexpr size_t kMaxDigits = 9;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_ascii(char c) {
  return static_cast<unsigned char>(c) < 0x80;
}

bool continues_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' || c == '$';
}

// Reads the string that opens at `start` into `value`. Returns where it ends, or npos if it never does.
size_t read_text(std::string_view sql, size_t start, std::string& value) {
  for (size_t at = start + 1; at < sql.size(); ++at) {
    if (sql[at] == '\'') {
      ++at;  // two in a row stand for one
      if (at == sql.size() || sql[at] != '\'') return at;
    }
    value += sql[at];
  }
  return std::string_view::npos;
}

}  // namespace

StatementShape shape_of(std::string_view sql) {
  // A NUL marks the place of a literal below, and ends a statement for DuckDB.
  const auto as_it_is = [&] { return StatementShape{.text = "=" + std::string(sql)}; };
  if (sql.contains('\0')) return as_it_is();
  StatementShape shape{.text = "?"};
  shape.text.reserve(sql.size() + 1);
  for (size_t at = 0, end = 0; at < sql.size(); at = end) {
    Literal literal{.offset = at, .is_text = sql[at] == '\''};
    if (literal.is_text) {
      end = read_text(sql, at, literal.value);
      // With these, the string's value or its end depends on what comes before it.
      if (end == std::string_view::npos || literal.value.contains('\\')) return as_it_is();
    } else {
      // DuckDB removes some Unicode spaces first, which moves the offsets that it reports.
      if (!is_ascii(sql[at])) return as_it_is();
      for (end = at + 1; continues_word(sql[at]) && end < sql.size() && continues_word(sql[end]);) ++end;
      const std::string_view word = sql.substr(at, end - at);
      if (word.size() > kMaxDigits || !std::ranges::all_of(word, is_digit)) {
        shape.text += word;
        continue;
      }
      literal.value = word;
    }
    shape.text += {'\0', literal.is_text ? 't' : 'n'};
    shape.literals.push_back(std::move(literal));
  }
  return shape;
}

}  // namespace galena
