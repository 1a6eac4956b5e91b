#include "sql/infer/links.h"

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <ranges>

#include "model/text.h"
#include "sql/infer/names.h"

namespace galena {
namespace {

/// How far names alone go to show that a column refers to a table.
enum class Hint : uint8_t {
  None,
  SomeKey,  // buyer_id, for any table's own key
  Role,     // ship_date_id, for the key of dates
  Exact,    // store_id, for store.id or store.store_id
};

// A small range of integers lies within most keys, so without a name to go by nearly all rows must match, and a
// good part of the other table must be referred to.
constexpr double kLeastMatchedIfNamed = 0.5;
constexpr double kLeastMatched = 0.9;
constexpr double kLeastUsed = 0.5;

struct Evidence {
  Link link;
  double matched = 0;  // the share of rows, among those with no NULL, that have a partner
  double used = 0;     // the share of partners that some row has
};

bool can_join(const ColumnProfile& left, const ColumnProfile& right) {
  const bool keylike = left.kind == ValueKind::Integer || left.kind == ValueKind::Label || left.kind == ValueKind::Date;
  return keylike && left.kind == right.kind && left.type != "BOOLEAN" && left.values > 0 &&
         (left.kind == ValueKind::Integer || left.type == right.type);
}

double share(int64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

class LinkFinder {
 public:
  LinkFinder(const Database& database, std::span<const TableProfile> tables) : database_(database), tables_(tables) {
    for (const TableProfile& table : tables) {
      auto& names = names_.emplace_back();
      for (size_t column = 0; column < table.columns.size(); ++column) names.emplace_back(table, column);
    }
  }

  std::vector<Link> find() {
    std::vector<Link> links;
    for (size_t from = 0; from < tables_.size(); ++from) {
      for (size_t column = 0; column < tables_[from].columns.size(); ++column) {
        if (std::optional<Link> link = link_of(from, column)) links.push_back(std::move(*link));
      }
      for (size_t to = 0; to < tables_.size(); ++to) {
        const bool linked =
            std::ranges::any_of(links, [&](const Link& link) { return link.from == from && link.to == to; });
        if (std::optional<Link> link = to == from || linked ? std::nullopt : composite_link(from, to))
          links.push_back(std::move(*link));
      }
    }
    // Where another table refers to a lookup by name, a nameless match with it is most likely chance.
    const auto is_chance = [&](const Link& link) {
      const auto names_it = [&](const Link& other) { return other.to == link.to && other.named; };
      return std::ranges::any_of(links, names_it) &&
             std::ranges::none_of(links, [&](const Link& other) { return names_it(other) && other.from == link.from; });
    };
    return links | std::views::filter(std::not_fn(is_chance)) | std::ranges::to<std::vector>();
  }

 private:
  Hint hint(size_t from, size_t column, size_t to, size_t key) const {
    const ColumnName& name = names_[from][column];
    const ColumnName& target = names_[to][key];
    const std::string noun = row_noun(tables_[to].name);
    const bool own_key = key == 0 || (target.is_key && (target.stem.empty() || target.stem == noun));
    if (name.stem.empty() || !(own_key || target.is_key)) return Hint::None;
    if (name.stem == target.stem && (name.is_key == target.is_key || name.stem == noun) && name.stem != "name")
      return Hint::Exact;
    if (!own_key) return Hint::None;
    if (name.stem == noun) return Hint::Exact;
    const auto has_role = [&](const std::string& stem) { return stem.size() >= 3 && name.stem.ends_with(stem); };
    if (has_role(noun) || (target.stem != "name" && has_role(target.stem))) return Hint::Role;
    const bool both_days = tables_[from].columns[column].days && tables_[to].columns[key].days;
    const bool is_own = column == 0 && (name.stem == row_noun(tables_[from].name) || looks_unique(from, column));
    return both_days ? Hint::Role : name.is_key && !is_own ? Hint::SomeKey : Hint::None;
  }

  bool looks_unique(size_t table, size_t column) const {
    return tables_[table].columns[column].distinct * 2 > tables_[table].rows;
  }

  bool is_unique(size_t table, const std::vector<size_t>& columns) {
    const auto [known, added] = unique_.emplace(std::pair(table, columns), false);
    if (!added) return known->second;
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const size_t column : columns) names.push_back(quote_name(tables_[table].columns[column].name));
    const std::string sql =
        std::format("SELECT max(n) FROM (SELECT count(*) AS n FROM ({}) AS t WHERE t.{} IS NOT NULL GROUP BY t.{})",
                    tables_[table].select, names.front(), join_text(names, ", t."));
    return known->second = query_counts(database_, sql)[0] == 1;
  }

  Evidence examine(Link link) const {
    const TableProfile& from = tables_[link.from];
    const TableProfile& to = tables_[link.to];
    std::vector<std::string> outer;
    std::vector<std::string> inner;
    for (const auto& [column, key] : link.columns) {
      outer.push_back(std::format("f.{} AS k{}", quote_name(from.columns[column].name), outer.size()));
      inner.push_back(std::format("t.{} = f.k{}", quote_name(to.columns[key].name), inner.size()));
    }
    const auto counts = query_counts(
        database_, std::format("SELECT coalesce(sum(f.n), 0), count(*) FROM (SELECT {}, count(*) AS n FROM ({}) AS f "
                               "GROUP BY ALL) AS f SEMI JOIN ({}) AS t ON {}",
                               join_text(outer, ", "), from.select, to.select, join_text(inner, " AND ")));
    link.unmatched = from.rows - *counts[0];
    const double matched = share(*counts[0], from.columns[link.columns.front().first].values);
    return {.link = std::move(link), .matched = matched, .used = share(*counts[1], std::min(to.rows, from.rows))};
  }

  /// The best of the links with the strongest hint that holds.
  std::optional<Link> link_of(size_t from, size_t column) {
    for (const Hint wanted : {Hint::Exact, Hint::Role, Hint::SomeKey}) {
      std::optional<Evidence> best;
      for (size_t to = 0; to < tables_.size(); ++to) {
        for (size_t key = 0; to != from && key < tables_[to].columns.size(); ++key) {
          if (!can_join(tables_[from].columns[column], tables_[to].columns[key]) || !looks_unique(to, key) ||
              hint(from, column, to, key) != wanted || !is_unique(to, {key})) {
            continue;
          }
          Evidence found =
              examine({.from = from, .to = to, .columns = {{column, key}}, .named = wanted != Hint::SomeKey});
          const bool holds = wanted == Hint::SomeKey ? found.matched >= kLeastMatched && found.used >= kLeastUsed
                                                     : found.matched >= kLeastMatchedIfNamed;
          if (holds && (!best || found.matched * found.used > best->matched * best->used)) best = std::move(found);
        }
      }
      if (best) return best->link;
    }
    return std::nullopt;
  }

  /// On the columns at the start of `to` that `from` has by the same names, as few as are unique together.
  std::optional<Link> composite_link(size_t from, size_t to) {
    Link link{.from = from, .to = to};
    std::vector<size_t> keys;
    for (size_t key = 0; key < tables_[to].columns.size() && tables_[to].rows < tables_[from].rows; ++key) {
      const size_t column =
          std::ranges::find(names_[from], names_[to][key].words, &ColumnName::words) - names_[from].begin();
      if (column == names_[from].size() || !can_join(tables_[from].columns[column], tables_[to].columns[key])) break;
      link.columns.emplace_back(column, key);
      keys.push_back(key);
      if (!is_unique(to, keys)) continue;
      if (keys.size() == 1) break;
      Evidence found = examine(link);
      return found.matched >= kLeastMatchedIfNamed ? std::optional(std::move(found.link)) : std::nullopt;
    }
    return std::nullopt;
  }

  const Database& database_;
  std::span<const TableProfile> tables_;
  std::vector<std::vector<ColumnName>> names_;
  std::map<std::pair<size_t, std::vector<size_t>>, bool> unique_;
};

}  // namespace

std::vector<Link> find_links(const Database& database, std::span<const TableProfile> tables) {
  return LinkFinder(database, tables).find();
}

}  // namespace galena
