#include "cli/run.h"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <format>
#include <new>

#include "cli/commands.h"
#include "model/suggest.h"
#include "model/text.h"

namespace galena {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageFailure = 2;

/// The values that options fill in.
struct Arguments {
  std::string model;
  bool dry_run = false;
  QueryArguments query;
  std::string sql;
  std::string demo_folder = "demo";
  std::vector<std::string> sources;
  bool succeeded = true;
};

void add_format(CLI::App& command, Output& out) {
  command
      .add_option_function<std::string>(
          "--format",
          [&](const std::string& name) {
            out.format = name == "json" ? Format::Json : name == "csv" ? Format::Csv : Format::Table;
          },
          "How to print the result (default: table)")
      ->transform(CLI::IsMember({"table", "csv", "json"}, CLI::ignore_case))
      ->option_text("table|csv|json");
}

void add_common_options(CLI::App& app, Invocation& call) {
  app.add_option("-C", call.folder, "The project's folder (default: this one)")->option_text("DIR");
  const auto set_memory = [&](const std::string& text) {
    call.options.memory_bytes = parse_size(text);
    if (call.options.memory_bytes) return;
    throw Error(ErrorCode::Usage, std::format("--memory '{}' is not a size", text),
                "Write a number and a unit, such as 2GB.");
  };
  app.add_option_function<std::string>("--memory", set_memory, "The most memory to use, such as 2GB")
      ->option_text("SIZE");
}

void add_commands(CLI::App& app, Invocation& call, Arguments& arguments) {
  CLI::App* demo = app.add_subcommand("demo", "Make sample data, build it, and run queries with and without the cube");
  demo->add_option("DIR", arguments.demo_folder, "A new or empty folder (default: demo)");
  demo->callback([&] { demo_command(call, arguments.demo_folder); });

  CLI::App* init = app.add_subcommand("init", "Write a galena.yaml inferred from the data");
  init->add_option("FILE", arguments.sources, "Parquet, CSV or JSON Lines files, folders or globs")->required();
  init->callback([&] { init_command(call, arguments.sources); });

  CLI::App* build = app.add_subcommand("build", "Bring indexes up to date, doing only what is missing or stale");
  build->add_option("MODEL", arguments.model, "The model to build (default: all)");
  build->add_flag("--dry-run", arguments.dry_run, "Estimate each index's rows and bytes, and build nothing");
  build->callback([&] { (arguments.dry_run ? dry_run_command : build_command)(call, arguments.model); });

  CLI::App* query = app.add_subcommand("query", "Run SQL; with none given, read standard input or show a prompt");
  CLI::Option* sql = query->add_option("SQL", arguments.query.sql, "Statements, with semicolons between them");
  query->add_option("-f,--file", arguments.query.file, "Read the statements from a file")
      ->option_text("FILE")
      ->excludes(sql);
  query->add_flag("--no-index", arguments.query.no_index, "Answer from the source files alone");
  query->add_flag("--keep-going", arguments.query.keep_going, "Go on after a statement fails");
  query->add_flag("--serial", arguments.query.serial, "Run one statement at a time, as when timing them");
  query->add_flag("--spreadsheet", call.out.spreadsheet, "In CSV, put ' before text that would run as a formula");
  query->callback([&] { arguments.succeeded = query_command(call, arguments.query); });

  CLI::App* explain = app.add_subcommand("explain", "Show which index would answer a query, and why the others lost");
  explain->add_option("SQL", arguments.sql, "One SELECT")->required();
  explain->callback([&] { explain_command(call, arguments.sql); });

  CLI::App* status = app.add_subcommand("status", "List the models, indexes and segments, and say what is stale");
  status->add_option("MODEL", arguments.model, "The model to show (default: all)");
  status->callback([&] { status_command(call, arguments.model); });

  for (CLI::App* command : {build, query, explain, status}) add_format(*command, call.out);
}

/// Names the first word that is no command or option, with the nearest that is.
Error usage_error(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const CLI::App& scope = chosen.empty() ? app : *chosen.front();
  const std::string help = std::format("See 'galena {}--help'.", chosen.empty() ? "" : scope.get_name() + " ");
  const std::vector<std::string> unknown = app.remaining(true);
  if (unknown.empty()) return {ErrorCode::Usage, error.what(), help};
  std::vector<std::string> known;
  for (const CLI::App* command : scope.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : scope.get_options()) known.push_back(option->get_name());
  const std::string& word = unknown.front();
  const char* kind = word.starts_with('-') ? "unknown option"
                     : chosen.empty()      ? "unknown command"
                                           : "unexpected argument";
  return {ErrorCode::Usage, std::format("{} '{}'", kind, word), closest(word, known) ? suggest(word, known) : help};
}

/// SQL that starts with a comment would be taken for an option.
std::vector<std::string> words_of(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  for (std::string& word : words) {
    if (word.starts_with("--") && word.contains('\n')) word.insert(0, " ");
  }
  std::ranges::reverse(words);
  return words;
}

bool parse_and_run(Invocation& call, int argc, char** argv) {
  CLI::App app("Galena answers SQL from pre-computed cubes.", "galena");
  Arguments arguments;
  app.set_version_flag("--version", "galena " GALENA_VERSION);
  app.require_subcommand(1)->fallthrough();
  add_common_options(app, call);
  add_commands(app, call, arguments);
  try {
    app.parse(argc > 1 ? words_of(argc, argv) : std::vector<std::string>{"--help"});
  } catch (const CLI::CallForVersion& version) {
    call.out.text += std::format("{}\n", version.what());
  } catch (const CLI::CallForHelp&) {
    call.out.text += app.help();
  } catch (const CLI::ParseError& error) {
    throw usage_error(app, error);
  }
  call.out.flush();
  return arguments.succeeded;
}

Error as_error(const std::exception& exception) {
  if (const auto* own = dynamic_cast<const Error*>(&exception)) return *own;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return {ErrorCode::Limit, "the machine is out of memory", "Lower --memory, so that Galena spills to disk sooner."};
  }
  const bool is_io = dynamic_cast<const std::system_error*>(&exception) != nullptr;
  return {is_io ? ErrorCode::Io : ErrorCode::Internal, exception.what()};
}

int exit_code(Invocation& call, int argc, char** argv) {
  try {
    return parse_and_run(call, argc, argv) ? 0 : kFailure;
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    try {
      call.out.report(error);
    } catch (const Error&) {
      // Standard output has just failed, and from now on is left alone.
      call.out.report(error);
    }
    return error.code() == ErrorCode::Usage ? kUsageFailure : kFailure;
  }
}

}  // namespace

void run_command_line(int argc, char** argv) {
  Invocation call{.program = argc > 0 ? argv[0] : "galena"};
  // All that must last is on disk by now, so the project is left open rather than taken apart.
  std::_Exit(exit_code(call, argc, argv));
}

}  // namespace galena
