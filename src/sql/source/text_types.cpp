#include "sql/source/text_types.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "model/text.h"
#include "sql/database.h"

namespace galena {
namespace {

using duckdb::LogicalType;
using duckdb::Value;

constexpr size_t kSampleRows = 200;

/// The search for one column's reading. Values seen in the files rule readings out.
struct Search {
  GroupColumn* column = nullptr;
  ReadingRules rules;
  std::vector<Reading> readings;
  std::vector<size_t> alive;      // in `readings`
  std::vector<Offender> untried;  // values that `alive` has yet to be tried on
  std::map<size_t, Offender> ruled_out_by;
  Offender example;
  bool mixed = false;  // a value that is a date or number by itself made the column text
  bool proved = false;

  const Reading& best() const { return readings[alive.front()]; }

  /// The best reading, and the first of each other convention that could dispute it.
  std::vector<size_t> contenders() const {
    std::vector<size_t> result{alive.front()};
    std::set<Convention> seen{Convention::None, best().convention};
    for (const size_t index : alive) {
      if (best().convention != Convention::None && seen.insert(readings[index].convention).second)
        result.push_back(index);
    }
    return result;
  }

  /// `fits` is by reading.
  void learn(const Offender& value, const std::vector<bool>& fits) {
    const LogicalType before = best().type;
    if (!fits[alive.front()] || example.file.empty()) example = value;
    for (const size_t index : alive) {
      if (!fits[index]) ruled_out_by.emplace(index, value);
    }
    std::erase_if(alive, [&](size_t index) { return !fits[index]; });
    if (alive.empty()) throw lossy_value_error(column->name, value, rules.type);
    for (size_t index = 0; best().type == LogicalType::VARCHAR && index < fits.size(); ++index) {
      const LogicalType& type = readings[index].type;
      mixed |= fits[index] && ((type.IsTemporal() && before.IsTemporal()) || (type.IsNumeric() && before.IsNumeric()));
    }
  }

  bool allows(Convention convention) const {
    return std::ranges::any_of(alive, [&](size_t index) { return readings[index].convention == convention; });
  }
};

void take_sample(const TableContext& context, const FileGroup& group, std::vector<Search>& searches) {
  std::string select(kFileColumn);
  for (const Search& search : searches) select += ", " + search.column->text;
  const auto rows =
      context.run(std::format("SELECT {} FROM {} LIMIT {}", select, group.source_with_files(), kSampleRows));
  for (size_t index = 0; index < searches.size(); ++index) {
    std::set<std::string> seen;
    for (size_t row = 0; row < rows->RowCount(); ++row) {
      const Value value = rows->GetValue(index + 1, row);
      if (value.IsNull() || !seen.insert(value.ToString()).second) continue;
      searches[index].untried.push_back({value.ToString(), rows->GetValue(0, row).ToString()});
    }
  }
}

/// Tries the readings of searches that share their rules on their untried values, in one query.
void rule_out(const TableContext& context, const std::vector<Search*>& batch) {
  std::vector<std::string> tests;
  for (const Reading& reading : readings_of(context, batch.front()->rules, "text")) {
    tests.push_back(std::format("coalesce({}, false)", reading.conversion.exact));
  }
  duckdb::vector<Value> texts;
  for (const Search* search : batch) {
    for (const Offender& value : search->untried) texts.emplace_back(value.value);
  }
  const auto result =
      context.connection.Query(std::format("SELECT {} FROM (SELECT unnest($1) AS text)", join_text(tests, ", ")),
                               Value::LIST(LogicalType::VARCHAR, std::move(texts)));
  if (result->HasError()) throw Error(ErrorCode::BadSource, result->GetError(), "Check the table's options.");
  auto row = result->begin();
  for (Search* search : batch) {
    for (const Offender& value : std::exchange(search->untried, {})) {
      std::vector<bool> fits(tests.size());
      for (size_t index = 0; index < fits.size(); ++index) fits[index] = (*row).GetValue<bool>(index);
      search->learn(value, fits);
      ++row;
    }
  }
}

void rule_out_all(const TableContext& context, std::vector<Search>& searches) {
  for (const Search& first : searches) {
    if (first.untried.empty()) continue;
    std::vector<Search*> batch;
    for (Search& search : searches) {
      if (!search.untried.empty() && search.rules == first.rules) batch.push_back(&search);
    }
    rule_out(context, batch);
  }
}

/// Tries each search's contenders on every row. Returns whether all are now proved.
bool prove(const TableContext& context, const FileGroup& group, std::vector<Search>& searches) {
  std::vector<std::string> tests;
  std::vector<std::pair<Search*, size_t>> tested;
  for (Search& search : searches) {
    if (std::exchange(search.proved, true) || search.best().type == LogicalType::VARCHAR) continue;
    for (const size_t index : search.contenders()) {
      tests.push_back(offender_sql(search.column->text, search.readings[index].conversion.exact));
      tested.emplace_back(&search, index);
    }
  }
  if (tests.empty()) return true;
  const auto found = context.run(std::format("SELECT {} FROM {}", join_text(tests, ", "), group.source_with_files()));
  for (size_t test = 0; test < tested.size(); ++test) {
    if (const std::optional<Offender> offender = to_offender(found->GetValue(test, 0))) {
      tested[test].first->untried.push_back(*offender);
      tested[test].first->proved = false;
    }
  }
  return std::ranges::all_of(searches, &Search::proved);
}

Error ambiguity_error(const Search& search) {
  const bool number = search.best().type.IsNumeric();
  return {ErrorCode::BadSource,
          std::format("{}: '{}' in column '{}' is ambiguous: no value there tells {}", search.example.file,
                      search.example.value, search.column->name,
                      number ? "a decimal mark from a thousands mark" : "the order of day, month and year"),
          std::format("Set the table's {}, or declare the column VARCHAR under 'columns'.",
                      number ? R"(decimal to "." or ",")" : R"(date_format, such as "%d/%m/%Y" or "%m/%d/%Y")")};
}

void refuse_ambiguity(const std::vector<Search>& searches) {
  const bool decimal_commas = std::ranges::any_of(
      searches, [](const Search& search) { return search.best().convention == Convention::DecimalComma; });
  for (const Search& search : searches) {
    // 1.234 is a plain number, unless other columns show that points stand between thousands here.
    const bool points = decimal_commas && search.best().convention == Convention::None &&
                        search.best().type.IsNumeric() && search.example.value.contains('.') &&
                        search.allows(Convention::DecimalComma);
    if (points || search.contenders().size() > 1) throw ambiguity_error(search);
  }
}

}  // namespace

Error lossy_value_error(const std::string& column, const Offender& offender, const LogicalType& type) {
  return {ErrorCode::BadSource,
          std::format("{}: column '{}' holds '{}', which {} cannot hold exactly", offender.file, column, offender.value,
                      type.ToString()),
          type.id() == duckdb::LogicalTypeId::TIMESTAMP_TZ
              ? "Mend the value, or set time_zone at the top of galena.yaml if it is a local time."
              : "Mend the value, or give the column a type that holds it under the table's 'columns'."};
}

bool settle_text_types(const TableContext& context, FileGroup& group, std::vector<TextColumn> columns) {
  if (columns.empty()) return true;
  std::vector<Search> searches;
  for (auto& [position, rules] : columns) {
    GroupColumn& column = group.columns[position];
    if (const auto declared = context.declared_type(column.name)) {
      rules.scope = ReadingRules::Scope::Required;
      rules.type = *declared;
    }
    Search search{.column = &column, .rules = rules, .readings = readings_of(context, rules, column.text)};
    search.alive = std::views::iota(size_t{0}, search.readings.size()) | std::ranges::to<std::vector>();
    searches.push_back(std::move(search));
  }
  take_sample(context, group, searches);
  do {
    rule_out_all(context, searches);
  } while (!prove(context, group, searches));
  refuse_ambiguity(searches);
  for (const Search& search : searches) {
    if (search.best().rounds) {
      throw lossy_value_error(search.column->name, search.ruled_out_by.at(search.alive.front() - 1),
                              search.best().type);
    }
    search.column->type = search.best().type;
    search.column->value = search.best().conversion.value;
  }
  return std::ranges::none_of(searches, &Search::mixed);
}

}  // namespace galena
