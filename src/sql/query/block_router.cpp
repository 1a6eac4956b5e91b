#include "sql/query/block_router.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "sql/query/conditions.h"

namespace galena {
namespace {

using duckdb::Expression;

// Opening a source table's files takes about as long as scanning this many rows of a cuboid.
constexpr double kSourceTableRows = 2'000'000;
// The usual guess for a filter of unknown form.
constexpr double kUnknownShare = 1.0 / 3;

// Why `build` cannot stand for the block's tables and joins, if it cannot.
std::optional<std::string> build_objection(const ModelMatch& match, const PublishedBuild& build,
                                           const StandIns& tables) {
  const ModelSummary& model = match.model->summary;
  if (build.record().signature != model.signature)
    return "the model has changed since it was built; run `galena build`";
  // A table that the block leaves out does not bear on the answer, so it need not be as it was.
  for (size_t relation = 0; relation < model.tables.size(); ++relation) {
    if (match.relations[relation] == nullptr) continue;
    const PinnedTable& now = tables.pinned().at(model.tables[relation]);
    if (!build.built_from(relation, now)) {
      return std::format("stale: the files of {} have changed since it was built; run `galena build`", now->name);
    }
  }
  for (size_t join = 0; join < match.joins.size(); ++join) {
    auto objection = join_objection(model.definition->joins[join], build.record().joins[join], match.joins[join].use);
    if (objection) return objection;
  }
  return std::nullopt;
}

void add_hint(BlockRoute& route, const Expression& conjunct) {
  const std::optional<ValueList> list = as_value_list(conjunct);
  const std::optional<ConstantComparison> bound = as_constant_comparison(conjunct);
  if (!list && !bound) return;
  const auto dimension = route.dimensions.dimension_of(without_widening(list ? *list->operand : *bound->operand));
  if (!dimension) return;
  const double cardinality = std::max(route.build->record().dimensions[*dimension].cardinality, 1U);
  const double share = list ? std::min(1.0, static_cast<double>(list->values.size()) / cardinality) : kUnknownShare;
  route.request.filters.push_back({.dimension = *dimension, .share = share});
}

void write_request(BlockRoute& route, const Block& block) {
  const ModelMatch& match = *route.match;
  route.conjuncts = match.conjuncts;
  for (size_t join = 0; join < match.joins.size(); ++join) {
    const Expr& guard = match.joins[join].guard;
    if (guard && !route.build->record().joins[join].all_matched) route.conjuncts.push_back(guard.get());
  }
  route.needed = route.conjuncts;
  for (const Expr& group : block.groups) route.needed.push_back(group.get());
  for (const Partial& partial : route.rollup.partials) route.needed.push_back(partial.value.get());
  for (const Attachment* attachment : match.other_attachments) {
    for (const Expr& expression : attachment->expressions) route.needed.push_back(expression.get());
    route.overhead += attachment->right.table ? kSourceTableRows : 0;
  }
  for (const BlockInput* input : match.other_inputs) route.overhead += input->table ? kSourceTableRows : 0;
  for (const Expression* expression : route.needed) route.request.needs.push_back(route.dimensions.need(*expression));
  for (const Expression* conjunct : route.conjuncts) add_hint(route, *conjunct);
}

double total_cost(const BlockRoute& route) {
  return route.choice->cost + route.overhead;
}

std::string reason_lost(BlockRoute& route, const IndexRecord& index, const BlockRoute* winner) {
  std::vector<std::string> lacked;
  for (size_t at = 0; at < route.needed.size(); ++at) {
    if (meets(index, route.request.needs[at])) continue;
    std::string name = route.dimensions.lacking(*route.needed[at], index);
    if (!std::ranges::contains(lacked, name)) lacked.push_back(std::move(name));
  }
  if (!lacked.empty())
    return "lacks " + duckdb::StringUtil::Join(duckdb::vector<std::string>(lacked.begin(), lacked.end()), ", ");
  return std::format("could answer, but at a cost of about {:.0f} rows against {:.0f}",
                     route.build->chooser().cost(index, route.request) + route.overhead, total_cost(*winner));
}

class BlockRouter {
 public:
  BlockRouter(duckdb::ClientContext& context, const Block& block, const StandIns& tables, const PublishedBuilds& builds,
              std::vector<Rejection>* rejections)
      : context_(context), block_(block), tables_(tables), builds_(builds), rejections_(rejections) {}

  std::unique_ptr<BlockRoute> route() {
    for (size_t model = 0; model < tables_.project().models.size(); ++model) try_model(model);
    std::unique_ptr<BlockRoute>* best = nullptr;
    for (auto& route : routes_) {
      if (route->choice && (best == nullptr || total_cost(*route) < total_cost(**best))) best = &route;
    }
    if (rejections_ != nullptr) explain_indexes(best != nullptr ? best->get() : nullptr);
    return best != nullptr ? std::move(*best) : nullptr;
  }

 private:
  void reject(const std::string& name, std::string reason) {
    if (rejections_ != nullptr) rejections_->push_back({.index = name, .reason = std::move(reason)});
  }

  void reject(const PublishedBuild& build, const std::string& reason) {
    if (rejections_ == nullptr) return;
    for (const IndexRecord& index : build.record().indexes) reject(build.name_of(index), reason);
  }

  void try_model(size_t position) {
    const ModelDef& definition = tables_.project().models[position];
    const SchemaVersion::Model& model = tables_.version()->models[position];
    const auto is_fact = [&](const BlockInput& input) { return input.table == definition.fact; };
    const auto is_own = [&](const auto& build) { return build->record().model == definition.name; };
    if (std::ranges::none_of(block_.inputs, is_fact)) {
      if (rejections_ == nullptr) return;
      return reject(definition.name, std::format("the query does not start from the rows of its fact table, {}",
                                                 tables_.project().tables[definition.fact].full_name()));
    }
    if (model.error) return reject(definition.name, model.error->what());
    if (std::ranges::none_of(builds_, is_own))
      return reject(definition.name, "it has no index yet; run `galena build`");
    for (const BlockInput& fact : block_.inputs | std::views::filter(is_fact)) {
      auto matched = match_model(context_, block_, fact, *model.bound);
      if (!matched) {
        reject(definition.name, std::move(matched.error()));
        continue;
      }
      const auto match = std::make_shared<const ModelMatch>(std::move(*matched));
      for (const auto& build : builds_ | std::views::filter(is_own)) try_build(match, build);
    }
  }

  void try_build(const std::shared_ptr<const ModelMatch>& match, const std::shared_ptr<const PublishedBuild>& build) {
    if (const auto objection = build_objection(*match, *build, tables_)) return reject(*build, *objection);
    auto route = std::make_unique<BlockRoute>(context_, match, build);
    auto rollup = plan_rollup(context_, block_, *build, route->dimensions);
    if (!rollup) return reject(*build, rollup.error());
    route->rollup = std::move(*rollup);
    write_request(*route, block_);
    route->choice = build->chooser().choose(route->request);
    routes_.push_back(std::move(route));
  }

  void explain_indexes(const BlockRoute* winner) {
    for (const auto& route : routes_) {
      for (const IndexRecord& index : route->build->record().indexes) {
        if (winner == nullptr || winner->choice->index != &index) {
          reject(route->build->name_of(index), reason_lost(*route, index, winner));
        }
      }
    }
  }

  duckdb::ClientContext& context_;
  const Block& block_;
  const StandIns& tables_;
  const PublishedBuilds& builds_;
  std::vector<Rejection>* rejections_;
  std::vector<std::unique_ptr<BlockRoute>> routes_;
};

}  // namespace

BlockRoute::BlockRoute(duckdb::ClientContext& context, std::shared_ptr<const ModelMatch> model_match,
                       std::shared_ptr<const PublishedBuild> published)
    : match(std::move(model_match)), build(std::move(published)), dimensions(context, *match, *build) {}

std::unique_ptr<BlockRoute> route_block(duckdb::ClientContext& context, const Block& block, const StandIns& tables,
                                        const PublishedBuilds& builds, std::vector<Rejection>* rejections) {
  return BlockRouter(context, block, tables, builds, rejections).route();
}

}  // namespace galena
