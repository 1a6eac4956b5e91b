#pragma once

#include <compare>
#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "routing/join_proof.h"
#include "sql/bound_model.h"
#include "sql/expression_key.h"
#include "sql/query/block.h"

namespace galena {

struct ModelColumn {
  size_t relation = 0;
  size_t column = 0;
  auto operator<=>(const ModelColumn&) const = default;
};

/// How a block uses one of the model's joins.
struct MatchedJoin {
  struct Key {
    const duckdb::Expression* outer = nullptr;
    const duckdb::Expression* inner = nullptr;
  };
  JoinUse use = JoinUse::Omitted;
  std::vector<Key> keys;  // the model's, in the block's own expressions
  /// For an inner use of a left join: the test that drops unmatched rows, unless the block's filters do that.
  Expr guard;
};

/// A block laid over a model, by form alone. What is left over runs after the cuboid has been read.
/// It points into both.
struct ModelMatch {
  const BoundModel* model = nullptr;
  std::vector<const BlockInput*> relations;  // for each of the model's; null where the block lacks it
  std::vector<MatchedJoin> joins;
  std::vector<const duckdb::Expression*> conjuncts;  // those that the model's joins and filter do not settle
  bool filter_implied = false;  // whether the values in those conjuncts are what proves the model's filter
  std::vector<const BlockInput*> other_inputs;
  std::vector<const Attachment*> other_attachments;

  /// The model's column behind a reference, unless that is to something outside the model.
  std::optional<ModelColumn> column_of(const ColumnRef& column) const;
  /// Writes keys that compare with those of the model and its builds. It must not outlive the match.
  KeyWriter keys(duckdb::ClientContext& context) const;
};

/// `fact` is the input of `block` that is to stand for the model's fact table. Otherwise, why it cannot.
std::expected<ModelMatch, std::string> match_model(duckdb::ClientContext& context, const Block& block,
                                                   const BlockInput& fact, const BoundModel& model);

}  // namespace galena
