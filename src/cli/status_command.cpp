#include <format>

#include "cli/commands.h"
#include "cli/display.h"
#include "cli/json.h"
#include "cli/result_writer.h"
#include "model/text.h"

namespace galena {
namespace {

constexpr const char* kKind = "cuboid";

Json nullable(const std::optional<std::string>& text) {
  return text ? Json(*text) : Json();
}

Json to_json(const ModelStatus& model) {
  Json indexes = Json::array();
  for (const IndexStatus& index : model.indexes) {
    indexes.push_back({{"id", nullable(index.id)},
                       {"kind", kKind},
                       {"columns", index.columns},
                       {"rows", index.rows},
                       {"bytes", index.bytes},
                       {"parts", index.parts},
                       {"state", to_string(index.state)}});
  }
  Json segments = Json::array();
  for (const SegmentStatus& segment : model.segments) {
    segments.push_back(
        {{"from", nullable(segment.from)}, {"to", nullable(segment.to)}, {"state", to_string(segment.state)}});
  }
  return {{"name", model.name},
          {"state", to_string(model.state)},
          {"reason", model.reason.empty() ? Json() : Json(model.reason)},
          {"bytes", model.bytes},
          {"indexes", std::move(indexes)},
          {"segments", std::move(segments)}};
}

Listing to_listing(const std::vector<ModelStatus>& models) {
  Listing listing{.columns = {{"model"}, {"id"}, {"kind"}, {"state"}, {"rows"}, {"bytes"}, {"parts"}, {"columns"}}};
  for (const ModelStatus& model : models) {
    for (const IndexStatus& index : model.indexes) {
      listing.rows.push_back({model.name, index.id, kKind, std::string(to_string(index.state)),
                              std::to_string(index.rows), std::to_string(index.bytes), std::to_string(index.parts),
                              join_text(index.columns, ", ")});
    }
  }
  return listing;
}

/// Neighbouring segments in the same state share a row.
Listing list_segments(const std::vector<SegmentStatus>& segments) {
  Listing listing{.columns = {{"from"}, {"to"}, {"segments", {}, CellKind::Number}, {"state"}}};
  for (size_t first = 0, end = 1; first < segments.size(); first = end++) {
    while (end < segments.size() && segments[end].from && segments[end].from == segments[end - 1].to &&
           segments[end].state == segments[first].state) {
      ++end;
    }
    listing.rows.push_back({segments[first].from.value_or("(no day)"), segments[end - 1].to.value_or(""),
                            format_count(end - first), std::string(to_string(segments[first].state))});
  }
  return listing;
}

void write_for_people(Output& out, const ModelStatus& model) {
  out.text += printable(std::format("{}: {}, {}{}{}", model.name, to_string(model.state), format_bytes(model.bytes),
                                    model.reason.empty() ? "" : "; ", model.reason)) +
              '\n';
  Listing indexes{.columns = {{"index"},
                              {"kind"},
                              {"state"},
                              {"rows", {}, CellKind::Number},
                              {"size", {}, CellKind::Number},
                              {"parts", {}, CellKind::Number},
                              {"columns"}}};
  for (const IndexStatus& index : model.indexes) {
    const auto if_built = [&](const std::string& text) { return index.id ? text : "-"; };
    indexes.rows.push_back({index.id.value_or("-"), kKind, std::string(to_string(index.state)),
                            if_built(format_count(index.rows)), if_built(format_bytes(index.bytes)),
                            if_built(format_count(index.parts)), join_text(index.columns, ", ")});
  }
  for (const Listing& listing : {std::move(indexes), list_segments(model.segments)}) {
    if (listing.rows.empty()) continue;
    out.text += '\n';
    write_listing(out, listing);
  }
}

}  // namespace

void status_command(Invocation& call, const std::string& model) {
  const std::vector<ModelStatus> models = call.project().status(model);
  if (call.out.format == Format::Json) {
    call.out.text += models_line(models, to_json);
  } else if (call.out.format == Format::Csv) {
    write_listing(call.out, to_listing(models));
    for (const ModelStatus& each : models) {
      if (each.state == Freshness::Unknown) call.out.note("warning: " + each.reason);
    }
  } else {
    for (const ModelStatus& each : models) {
      if (&each != &models.front()) call.out.text += '\n';
      write_for_people(call.out, each);
    }
    if (models.empty()) call.out.note("galena.yaml has no models.");
  }
}

}  // namespace galena
