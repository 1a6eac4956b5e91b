#include "sql/flat/joiner.h"

#include <algorithm>
#include <utility>

namespace galena {

void JoinedRows::read(RelationColumn column, duckdb::Vector& out) const {
  out.Reference(column.relation == 0 ? fact->at(column.position)
                                     : (*lookups)[column.relation - 1].columns.at(column.position));
  if (Code* rows = positions[column.relation]) out.Slice(duckdb::SelectionVector(rows), count);
}

Joiner::Joiner(duckdb::ClientContext& context, const BoundModel& model, std::deque<Lookup>& lookups,
               std::function<void(const JoinedRows&)> output)
    : model_(model), lookups_(lookups), output_(std::move(output)) {
  for (size_t join = 0; join < model.joins.size(); ++join) {
    Stage& stage = stages_.emplace_back();
    stage.positions.resize(join + 1);
    for (size_t key = 0; key < model.joins[join].keys.size(); ++key) {
      stage.keys.emplace_back(context, *model.joins[join].keys[key].outer, describe_key(model, join),
                              lookups[join].key_values[key], IdReader::Mode::Find);
    }
  }
  for (const Expr& conjunct : model.filter) {
    Stage& stage = stages_.emplace_back();
    stage.positions.resize(model.relations.size());
    stage.condition.emplace(context, *conjunct, "the model's filter");
  }
}

void Joiner::add(const ChunkRows& fact) {
  JoinedRows rows;
  rows.fact = &fact;
  rows.lookups = &lookups_;
  rows.count = fact.size();
  rows.positions = {nullptr};
  run(0, rows);
}

void Joiner::report(std::span<JoinRecord> joins) const {
  for (size_t join = 0; join < joins.size(); ++join) {
    joins[join].all_matched &= stages_[join].seen.all_matched;
    joins[join].none_multiplied &= stages_[join].seen.none_multiplied;
  }
}

void Joiner::run(size_t stage, const JoinedRows& rows) {
  if (rows.count == 0) return;
  if (stage == stages_.size()) return output_(rows);
  if (stages_[stage].condition) return filter(stage, rows);
  const bool all_matched = probe(stage, rows);
  stages_[stage].seen.all_matched &= all_matched;
  if (lookups_[stage].first_rows.empty()) return join_unique(stage, rows, all_matched);
  join_repeated(stage, rows);
}

void Joiner::filter(size_t stage, const JoinedRows& rows) {
  duckdb::SelectionVector passed(stages_[stage].picked.data());
  const size_t count = stages_[stage].condition->select(rows, passed);
  if (count == rows.count) return run(stage + 1, rows);
  pass_picked(stage, rows, count);
}

/// Puts the id of each row's key in the stage's `ids`. Returns whether all have one.
bool Joiner::probe(size_t join, const JoinedRows& rows) {
  Stage& stage = stages_[join];
  bool all_matched = stage.keys[0].read(rows, stage.ids.data());
  for (size_t key = 1; key < stage.keys.size(); ++key) {
    stage.keys[key].read(rows, stage.partner.data());
    all_matched = lookups_[join].key_pairs[key - 1].find({stage.ids.data(), rows.count}, stage.partner.data());
  }
  return all_matched;
}

void Joiner::join_unique(size_t join, const JoinedRows& rows, bool all_matched) {
  Stage& stage = stages_[join];
  const std::span ids(stage.ids.data(), rows.count);
  if (all_matched || model_.joins[join].type == JoinType::Left) {
    const Code null_row = lookups_[join].null_row;
    if (!all_matched) std::ranges::transform(ids, ids.begin(), [=](Code id) { return id == kNoId ? null_row : id; });
    stage.out = rows;
    stage.out.positions.push_back(ids.data());
    return run(join + 1, stage.out);
  }
  size_t count = 0;
  for (size_t row = 0; row < ids.size(); ++row) {
    stage.picked[count] = row;
    stage.partner[count] = ids[row];
    count += ids[row] != kNoId ? 1 : 0;
  }
  pass_picked(join, rows, count);
}

void Joiner::join_repeated(size_t join, const JoinedRows& rows) {
  Stage& stage = stages_[join];
  const Lookup& lookup = lookups_[join];
  const Code unmatched_end = lookup.null_row + (model_.joins[join].type == JoinType::Left ? 1 : 0);
  size_t count = 0;
  for (size_t row = 0; row < rows.count; ++row) {
    const Code id = stage.ids[row];
    const Code first = id == kNoId ? lookup.null_row : lookup.first_rows[id];
    const Code end = id == kNoId ? unmatched_end : lookup.first_rows[id + 1];
    if (end - first > 1) stage.seen.none_multiplied = false;
    for (Code partner = first; partner < end; ++partner) {
      stage.picked[count] = row;
      stage.partner[count] = partner;
      if (++count == STANDARD_VECTOR_SIZE) pass_picked(join, rows, std::exchange(count, 0));
    }
  }
  pass_picked(join, rows, count);
}

/// Sends the stage's first `count` picked rows on, with their partners if it is a join.
void Joiner::pass_picked(size_t stage, const JoinedRows& rows, size_t count) {
  Stage& own = stages_[stage];
  own.out = rows;
  own.out.count = count;
  for (size_t relation = 0; relation < rows.positions.size(); ++relation) {
    const Code* before = rows.positions[relation];
    own.out.positions[relation] = before == nullptr ? own.picked.data() : own.positions[relation].data();
    if (before != nullptr) gather(before, {own.picked.data(), count}, own.out.positions[relation]);
  }
  if (!own.condition) own.out.positions.push_back(own.partner.data());
  run(stage + 1, own.out);
}

}  // namespace galena
