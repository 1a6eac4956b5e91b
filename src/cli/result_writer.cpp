#include "cli/result_writer.h"

#include <format>
#include <utility>

#include "cli/display.h"
#include "cli/row_writers.h"
#include "model/text.h"

namespace galena {
namespace {

class ListingReader final : public RowReader {
 public:
  explicit ListingReader(const Listing& listing) : batch_{.rows = listing.rows.size()} {
    batch_.columns.resize(listing.columns.size());
    for (const auto& row : listing.rows) {
      for (size_t column = 0; column < row.size(); ++column) batch_.columns[column].emplace_back(row[column]);
    }
  }
  const TextBatch* next() override { return std::exchange(done_, true) ? nullptr : &batch_; }

 private:
  TextBatch batch_;
  bool done_ = false;
};

void write_json(Output& out, QueryResult& result) {
  std::string& text = out.text;
  text += R"({"columns":[)";
  for (const ResultColumn& column : result.columns) {
    text += text.back() == '[' ? R"({"name":)" : R"(,{"name":)";
    append_json_text(text, column.name);
    text += R"(,"type":)";
    append_json_text(text, column.type);
    text += '}';
  }
  text += R"(],"rows":[)";
  if (!result.columns.empty()) write_json_rows(out, result.columns, *result.rows);
  text.append(R"(],"route":{"kind":")").append(to_string(result.route.kind)).append(R"(","indexes":[)");
  for (const std::string& index : result.route.indexes) {
    if (text.back() != '[') text += ',';
    append_json_text(text, index);
  }
  text += std::format(R"(]}},"rows_scanned":{},"elapsed_ms":{:.4f}}})", result.rows_scanned, result.elapsed_ms);
  text += '\n';
}

}  // namespace

void write_result(Output& out, QueryResult& result) {
  for (const std::string& warning : result.warnings) out.note("warning: " + warning);
  if (out.format == Format::Json) return write_json(out, result);
  if (result.columns.empty()) return;
  if (out.format == Format::Csv) return write_csv(out, result.columns, *result.rows);
  const uint64_t rows = write_table(out, result.columns, *result.rows);
  out.text += std::format("({} from {} in {})\n", format_count(rows, "row"), printable(describe_route(result.route)),
                          format_duration(result.elapsed_ms / 1000));
}

std::string describe_route(const Route& route) {
  if (route.kind == RouteKind::Source) return "the source";
  if (route.indexes.empty()) return "an index";
  return std::format("{} {}{}", route.indexes.size() == 1 ? "index" : "indexes", join_text(route.indexes, ", "),
                     route.kind == RouteKind::Hybrid ? " and the source" : "");
}

void write_listing(Output& out, const Listing& listing) {
  ListingReader rows(listing);
  if (out.format == Format::Csv) return write_csv(out, listing.columns, rows);
  write_table(out, listing.columns, rows);
}

}  // namespace galena
