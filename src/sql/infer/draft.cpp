#include "sql/infer/draft.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "model/text.h"
#include "sql/infer/names.h"

namespace galena {
namespace {

constexpr size_t kMostJoins = 24;
constexpr size_t kMostDimensions = 32;
constexpr size_t kMostMeasures = 12;
constexpr uint64_t kMostLabels = 2000;
constexpr uint64_t kMostNumbers = 120;
/// In a smaller table a column of unique values may still be what people group by.
constexpr uint64_t kSmallTable = 300;
constexpr int64_t kMostDays = int64_t{200} * 365;
constexpr uint64_t kLeastRowsInMonth = 50'000;

struct DraftRelation {
  size_t table = 0;
  std::string alias;
  std::set<size_t> ancestors;  // tables, its own among them
  bool optional = false;       // reached through a left join
  std::set<size_t> keys;       // columns that some join uses
};

size_t choose_fact(std::span<const TableProfile> tables, std::span<const Link> links) {
  std::vector<std::pair<size_t, uint64_t>> scores;
  for (size_t table = 0; table < tables.size(); ++table) {
    std::vector<size_t> reached{table};
    for (size_t next = 0; next < reached.size(); ++next) {
      for (const Link& link : links) {
        if (link.from == reached[next] && !std::ranges::contains(reached, link.to)) reached.push_back(link.to);
      }
    }
    scores.emplace_back(reached.size(), tables[table].rows);
  }
  return std::ranges::max_element(scores) - scores.begin();
}

/// Whether adding the column up would mean nothing, although it holds numbers.
bool is_a_label(const ColumnName& name) {
  static const std::set<std::string> kWords{"year", "quarter", "month",  "week", "day",      "hour",     "minute",
                                            "zip",  "status",  "number", "type", "latitude", "longitude"};
  return name.is_key || (!name.words.empty() && (kWords.contains(name.words.back()) || name.stem.ends_with("number")));
}

class Drafter {
 public:
  Drafter(std::span<const TableProfile> tables, std::span<const Link> links) : tables_(tables), links_(links) {}

  ModelDraft make() {
    draft_.fact = choose_fact(tables_, links_);
    add_joins();
    const std::optional<size_t> day = add_partition();
    add_dimensions();
    add_measures();
    std::vector<uint64_t> rows;
    rows.reserve(relations_.size());
    for (const DraftRelation& relation : relations_) rows.push_back(tables_[relation.table].rows);
    draft_.cuboids = draft_cuboids(draft_.dimensions, day, rows);
    return std::move(draft_);
  }

 private:
  const TableProfile& fact() const { return tables_[draft_.fact]; }

  std::string qualified(const DraftRelation& relation, size_t column) const {
    return sql_name(relation.alias) + "." + sql_name(tables_[relation.table].columns[column].name);
  }

  /// With its alias where the bare name is ambiguous, or says too little.
  std::string reference(const DraftRelation& relation, size_t column) const {
    const std::string& name = tables_[relation.table].columns[column].name;
    const bool vague = same_name(name, "name") && relation.table != draft_.fact;
    return uses_.at(lower_case(name)) > 1 || vague ? qualified(relation, column) : sql_name(name);
  }

  /// A table that is joined once keeps its name. In several roles it is named after the columns that refer to it.
  std::string role_of(const DraftRelation& parent, const Link& link) const {
    const auto is_twin = [&](const Link& other) { return other.from == link.from && other.to == link.to; };
    std::string role = tables_[link.to].name;
    if (std::ranges::count_if(links_, is_twin) > 1) {
      ColumnName name(tables_[link.from], link.columns.front().first);
      if (name.is_key && name.words.size() > 1) name.words.pop_back();
      role = join_text(name.words, "_");
    }
    const bool parent_has_role = parent.alias != tables_[parent.table].name;
    return parent_has_role || aliases_.contains(role) ? parent.alias + "_" + role : role;
  }

  void add_join(size_t parent, const Link& link) {
    DraftRelation relation{.table = link.to,
                           .alias = fresh_name(role_of(relations_[parent], link), aliases_),
                           .ancestors = relations_[parent].ancestors,
                           .optional = relations_[parent].optional || link.unmatched > 0};
    relation.ancestors.insert(link.to);
    std::vector<std::string> equalities;
    for (const auto& [column, key] : link.columns) {
      equalities.push_back(std::format("{} = {}", qualified(relations_[parent], column), qualified(relation, key)));
      relations_[parent].keys.insert(column);
      relation.keys.insert(key);
    }
    draft_.joins.push_back({{.table = link.to,
                             .alias = relation.alias,
                             .type = relation.optional ? JoinType::Left : JoinType::Inner,
                             .on = {join_text(equalities, " AND ")}},
                            link.unmatched});
    relations_.push_back(std::move(relation));
  }

  void add_joins() {
    relations_.push_back({.table = draft_.fact, .alias = fact().name, .ancestors = {draft_.fact}});
    aliases_.insert(fact().name);
    for (size_t parent = 0; parent < relations_.size(); ++parent) {
      for (const Link& link : links_) {
        // A column that the parent was itself joined on refers to nothing new.
        const bool repeats = parent > 0 && relations_[parent].keys.contains(link.columns.front().first);
        if (link.from == relations_[parent].table && !relations_[parent].ancestors.contains(link.to) && !repeats &&
            draft_.joins.size() < kMostJoins) {
          add_join(parent, link);
        }
      }
    }
    for (const DraftRelation& relation : relations_) {
      for (const ColumnProfile& column : tables_[relation.table].columns) ++uses_[lower_case(column.name)];
    }
  }

  /// Takes the fact table's fullest column of days. Returns the position of the dimension for it.
  std::optional<size_t> add_partition() {
    const auto fullness = [](const ColumnProfile& column) {
      return column.days && *column.days <= kMostDays ? (column.values * 20) + 1 : 0;
    };
    const auto& columns = fact().columns;
    const uint64_t fullest = fullness(std::ranges::max(columns, {}, fullness));
    if (fullest == 0) return std::nullopt;
    const auto column =
        std::ranges::find_if(columns, [&](const auto& each) { return fullness(each) * 10 >= fullest * 9; });
    const size_t position = column - columns.begin();
    const uint64_t days = *column->days + 1;
    const bool digits = column->kind == ValueKind::Integer || column->kind == ValueKind::Label;
    std::string sql = reference(relations_.front(), position);
    draft_.partition = {.column = {sql},
                        .by = fact().rows * 30 / days >= kLeastRowsInMonth ? Period::Month : Period::Year,
                        .format = digits ? "%Y%m%d" : ""};
    if (column->kind == ValueKind::Timestamp) {
      std::set<std::string> taken = aliases_;
      for (const auto& [name, _] : uses_) taken.insert(name);
      draft_.computed.push_back({fresh_name(column->name + "_day", taken), std::format("CAST({} AS DATE)", sql)});
      sql = sql_name(draft_.computed.back().name);
    }
    relations_.front().keys.insert(position);
    draft_.dimensions.push_back({.sql = sql, .distinct = std::min(days, column->distinct)});
    return 0;
  }

  bool is_dimension(const DraftRelation& relation, size_t position) const {
    const TableProfile& table = tables_[relation.table];
    const ColumnProfile& column = table.columns[position];
    if (relation.keys.contains(position) || column.values == 0) return false;
    if (column.distinct * 2 > table.rows && table.rows > kSmallTable) return false;
    if (column.kind == ValueKind::Label) return column.distinct <= kMostLabels;
    const ColumnName name(table, position);
    const bool row_number = (name.is_key && name.stem.empty()) || name.stem.ends_with("number");
    return column.kind == ValueKind::Integer && column.distinct <= kMostNumbers && !row_number &&
           (relation.table != draft_.fact || is_a_label(name) || column.distinct * 100 <= table.rows);
  }

  /// Where there are too many, each table keeps those with the fewest values.
  void add_dimensions() {
    std::vector<std::pair<size_t, DraftDimension>> ranked;
    for (size_t index = 0; index < relations_.size(); ++index) {
      std::vector<DraftDimension> own;
      const TableProfile& table = tables_[relations_[index].table];
      for (size_t column = 0; column < table.columns.size(); ++column) {
        if (is_dimension(relations_[index], column)) {
          own.push_back({reference(relations_[index], column), table.columns[column].distinct, index});
        }
      }
      std::ranges::stable_sort(own, {}, &DraftDimension::distinct);
      for (size_t rank = 0; rank < own.size(); ++rank) ranked.emplace_back(rank, own[rank]);
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    ranked.resize(std::min(ranked.size(), kMostDimensions - draft_.dimensions.size()));
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.second.relation; });
    for (auto& [_, dimension] : ranked) draft_.dimensions.push_back(std::move(dimension));
  }

  void add_measures() {
    std::set<std::string> taken;
    for (size_t position = 0; position < fact().columns.size(); ++position) {
      const ColumnProfile& column = fact().columns[position];
      const ColumnName name(fact(), position);
      const std::string sql = reference(relations_.front(), position);
      const std::string words = join_text(name.words, "_");
      const bool number = column.kind == ValueKind::Integer || column.kind == ValueKind::Fraction;
      if (number && !is_a_label(name) && !column.days && !relations_.front().keys.contains(position)) {
        (draft_.measures.size() < kMostMeasures ? draft_.measures : draft_.costly_measures)
            .push_back({fresh_name("sum_" + words, taken), std::format("sum({})", sql)});
      } else if (name.is_key && column.distinct > kMostNumbers && column.distinct * 2 <= fact().rows && !column.days) {
        draft_.costly_measures.push_back(
            {fresh_name("distinct_" + words, taken), std::format("count(DISTINCT {})", sql)});
      }
    }
  }

  std::span<const TableProfile> tables_;
  std::span<const Link> links_;
  ModelDraft draft_;
  std::vector<DraftRelation> relations_;
  std::set<std::string> aliases_;
  std::map<std::string, size_t> uses_;  // of each column name, among the relations
};

}  // namespace

ModelDraft draft_model(std::span<const TableProfile> tables, std::span<const Link> links) {
  return Drafter(tables, links).make();
}

}  // namespace galena
