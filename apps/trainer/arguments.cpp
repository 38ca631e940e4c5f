// The command line's grammar. This is the only file that includes CLI11.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "commands.h"
#include "fail.h"
#include "terminal.h"

namespace tussock::trainer {
namespace {

using Text = const std::string&;

// Headings in the help. With a saved model, `evaluate` refuses the options under the last four.
constexpr const char* kFiles = "Reading files";
constexpr const char* kColumns = "Columns";
constexpr const char* kSignals = "Signals";
constexpr const char* kMachine = "Machine";
constexpr const char* kWindows = "Windows";
constexpr const char* kTraining = "Training";
constexpr const char* kParameters = "Parameters";
constexpr const char* kSplitting = "Splitting";

std::string flag_for(std::string name) {
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

/// Declares one command's options, each of which writes into the request.
class Grammar {
 public:
  Grammar(CLI::App& app, Request& request, Text name, Text help, void (*command)(const Request&))
      : command_(*app.add_subcommand(name, help)), request_(request), data_(request.data_options) {
    command_.callback([&request, command] { request.command = command; });
  }

  CLI::App& command() { return command_; }

  CLI::Option* add(const char* heading, Text flags, Text placeholder, Text help,
                   const std::function<void(Text)>& take) {
    return command_.add_option_function<std::string>(flags, take, help)
        ->type_name(placeholder)
        ->group(heading);
  }

  template <class T>
  CLI::Option* bind(const char* heading, Text flags, Text placeholder, Text help, T& value) {
    CLI::Option* option = command_.add_option(flags, value, help)->type_name(placeholder)->group(heading);
    return option->allow_extra_args(false);
  }

  /// Zero stands for "not given" in the request, so it cannot be given.
  template <class T>
  void positive(const char* heading, Text flag, Text placeholder, Text help, T& value) {
    bind(heading, flag, placeholder, help, value)->check([](Text text) {
      const double number = parse_number(text).value_or(0);
      return number > 0 && std::isfinite(number) ? ""
                                                 : fmt::format("must be a number above 0, not \"{}\"", text);
    });
  }

  void positional(Text name, Text help, std::string& value) {
    command_.add_option(name, value, help)->type_name("")->required();
  }

  CLI::Option* output(Text placeholder, Text help) {
    return bind("Options", "-o,--output", placeholder, help, request_.output)->check([](Text path) {
      return path.empty() ? "must not be empty" : "";
    });
  }

  /// Those named, or all.
  void parameters(const std::vector<std::string>& names = {}) {
    for (const ParameterInfo& parameter : parameter_table()) {
      if (!names.empty() && std::ranges::count(names, parameter.name) == 0) continue;
      std::string flags = flag_for(parameter.name);
      for (Text alias : parameter.aliases) flags += "," + flag_for(alias);
      const std::string fallback = parameter.default_value.empty() ? "none" : parameter.default_value;
      add(parameter.name == "threads" || parameter.name == "device" ? kMachine : kParameters, flags, "VALUE",
          fmt::format("{} ({}; default {})", parameter.help, parameter.accepted, fallback),
          [&list = request_.choices.parameters, &parameter](Text value) {
            list.emplace_back(parameter.name, value);
          });
    }
  }

  void files() {
    TableOptions& table = data_.table;
    command_
        .add_flag_function(
            "--header,!--no-header", [&table](std::int64_t count) { table.header = count > 0; },
            "Whether the first row names the columns")
        ->group(kFiles);
    add(kFiles, "--separator", "CHARACTER", "Between cells; also tab or space", [&table](Text text) {
      if (text.size() != 1 && text != "tab" && text != "space") {
        fail_usage("--separator must be one character, tab or space, not \"{}\"", text);
      }
      table.separator = text == "tab" ? '\t' : text == "space" ? ' ' : text[0];
    });
    add(kFiles, "--decimal", "CHARACTER", "The decimal mark: . or ,", [&table](Text text) {
      if (text != "." && text != ",") fail_usage("--decimal must be . or , and not \"{}\"", text);
      table.decimal = text[0];
    });
    bind(kFiles, "--skip-lines", "COUNT", "Lines to ignore at the top", table.skip_lines)
        ->check(CLI::Range(0, INT32_MAX).description(""));
    bind(kColumns, "--label", "COLUMN", "A name, a position from 1, or last", data_.roles.label);
    bind(kColumns, "--drop", "A,B", "Columns to leave out", data_.roles.drop)->delimiter(',');
  }

  void weight() { bind(kColumns, "--weight", "COLUMN", "Row weights of a table", data_.roles.weight); }

  void categories() {
    bind(kTraining, "--categorical", "A,B",
         "Columns of a table that are categories even if they hold numbers", data_.roles.categorical)
        ->delimiter(',');
  }

  void signals() {
    bind(kSignals, "--time", "COLUMN", "The clock, or none; by default found by its name", data_.time);
    bind(kSignals, "--time-unit", "UNIT", "The clock's unit: s, ms, us or ns", data_.time_unit);
    positive(kSignals, "--rate", "HZ", "The rate of a log without a clock; with one, the rate to resample to",
             data_.rate);
    add(kSignals, "--labels", "FILE", "The labels of series in long form",
        [&labels = data_.labels](Text path) { labels = path; });
  }

  void windows() {
    std::vector<std::string> names;
    for (const Recipe& recipe : recipes()) names.push_back(recipe.name);
    bind(kWindows, "--recipe", "NAME",
         fmt::format("Features and training for signals: {}. Marks a single file as a log",
                     fmt::join(names, ", ")),
         data_.recipe);
    positive(kWindows, "--window", "SECONDS", "The length of a window; by default the recipe's",
             data_.window);
    positive(kWindows, "--hop", "SECONDS", "From one window to the next; by default the recipe's", data_.hop);
    bind(kWindows, "--channels", "A,B", "By default all but clocks, counters and ids", data_.channels)
        ->delimiter(',');
    bind(kWindows, "--vertical", "CHANNEL", "The vertical acceleration, for the adaptive recipe",
         data_.vertical);
    bind(kWindows, "--speed", "A,B", "The speed of the vehicle, or of each wheel", data_.speed)
        ->delimiter(',');
    bind(kWindows, "--current", "A,B", "The current or torque of each motor", data_.current)->delimiter(',');
  }

  void smote(SmoteOptions& options) {
    positive(kTraining, "--k-neighbors", "COUNT", "SMOTE's neighbours (default 5)", options.k_neighbors);
    positive(kTraining, "--ratio", "SHARE", "SMOTE raises classes to this share of the largest (default 1)",
             options.ratio);
    command_
        .add_flag("--raw-distance{false}", options.standardize,
                  "SMOTE measures distance without standardising")
        ->group(kTraining);
  }

  void training(SmoteOptions& smote_options) {
    positional("DATA", "A table, a folder of recordings, or a log", request_.data);
    files();
    weight();
    signals();
    windows();
    categories();
    add(kTraining, "--balance", "METHOD",
        "smote, weights or none; by default the recipe's, and none for a table",
        [&balance = request_.choices.balance](Text name) { balance = parse_balance(name); });
    smote(smote_options);
    bind(kTraining, "--critical-speed", "SPEED",
         "Up to which the adaptive recipe's partial model answers (default auto)",
         request_.choices.critical_speed);
    bind(kTraining, "--eval-set", "DATA", "Validation data, for early stopping; may be repeated",
         request_.eval_sets);
    bind(kTraining, "--config", "FILE", "A JSON object of these options; flags override it", request_.config);
    parameters();
  }

 private:
  CLI::App& command_;
  Request& request_;
  DataOptions& data_;
};

void declare_classify(CLI::App& app, Request& request) {
  Grammar classify(app, request, "classify", "Classify samples as they arrive; one JSON line for each window",
                   run_classify);
  classify.positional("MODEL", "A model trained on signals", request.model);
  classify.command()
      .add_option("LOG", request.data, "A recording to replay; by default standard input")
      ->type_name("");
  OnlineOptions& online = request.online;
  classify.bind("Options", "--min-confidence", "SHARE", "Say unsure if no class is this probable",
                online.min_confidence);
  classify.bind("Options", "--stopped-speed", "SPEED", "Say stopped below this speed (default 0.01)",
                online.stopped_speed);
  classify.bind("Options", "--switch-probability", "CHANCE",
                "Steady the label with a hidden Markov filter; try 0.01", online.switch_probability);
  classify.bind("Options", "--max-lag", "SECONDS", "How long to wait for a late channel (default 2)",
                online.max_lag);
  classify.files();
  classify.signals();
}

void declare_inspect(CLI::App& app, Request& request) {
  Grammar inspect(app, request, "inspect", "Show what a model holds", run_inspect);
  inspect.positional("MODEL", "A saved model", request.model);
  inspect.command().add_flag("--json", request.json, "Print it as JSON");
  inspect.bind("Options", "--tree", "NUMBER", "Print this tree instead; the first is 0", request.tree)
      ->check(CLI::Range(0, INT32_MAX).description(""));
  inspect.command().add_flag("--graphviz", request.graphviz, "Print the tree for Graphviz");
}

void declare_commands(CLI::App& app, Request& request, SmoteOptions& smote_options) {
  Grammar demo(app, request, "demo", "Simulate drives, train, evaluate and classify; needs no files",
               run_demo);
  demo.output("DIR", "Also write the simulated recordings to this new folder");
  demo.parameters({"seed", "threads", "device"});

  Grammar train(app, request, "train", "Train a model", run_train);
  train.output("MODEL", "Text if it ends in .json, and compact otherwise")->required();
  train.command().add_flag("--oob", request.oob, "Print a forest's out-of-bag score");
  train.bind("Options", "--oob-predictions", "FILE", "Write a forest's out-of-bag predictions as CSV",
             request.oob_predictions);
  train.training(smote_options);

  Grammar evaluate(app, request, "evaluate", "Cross-validate, or score a saved model", run_evaluate);
  evaluate.bind("Options", "--model", "MODEL", "Score this model instead of training", request.model);
  evaluate.command().add_flag("--json", request.json, "Print the scores as JSON");
  evaluate.add(kSplitting, "--split", "HOW",
               "recording, block:SECONDS, group:COLUMN or random; by recording if there are any",
               [&request](Text text) { request.split = parse_split(text); });
  evaluate.positive(kSplitting, "--folds", "COUNT", "Parts to hold out in turn (default 5)",
                    request.folds.folds);
  evaluate.positive(kSplitting, "--repeats", "COUNT", "Different splits to average (default 1)",
                    request.folds.repeats);
  evaluate.positive(kSplitting, "--test-size", "SHARE", "Hold out this share once, instead of folds",
                    request.folds.test_size);
  evaluate.training(smote_options);

  Grammar predict(app, request, "predict", "Print a model's predictions as CSV", run_predict);
  predict.positional("MODEL", "A saved model", request.model);
  predict.positional("DATA", "A table, a folder of recordings, or one recording", request.data);
  predict.output("FILE", "Instead of standard output");
  predict.command().add_flag("--locate", request.locate, "Add each window's recording and end time");
  predict.files();
  predict.weight();
  predict.signals();
  predict.parameters({"threads", "device"});

  declare_classify(app, request);
  declare_inspect(app, request);

  Grammar features(app, request, "features", "Write the feature table of signals", run_features);
  features.positional("DATA", "A folder of recordings, or a log", request.data);
  features.output("TABLE", "Instead of standard output");
  features.files();
  features.signals();
  features.windows();
  features.parameters({"threads"});

  Grammar exporter(app, request, "export", "Write a model for XGBoost, or as C source", run_export);
  exporter.positional("MODEL", "A saved model", request.model);
  exporter.bind("Options", "--format", "FORMAT", "xgboost or c", request.format)->required();
  exporter.output("FILE", "A .json or .c file")->required();

  Grammar smote(app, request, "smote", "Balance a table's classes with synthetic rows", run_smote);
  smote.positional("TABLE", "A table with a column of classes", request.data);
  smote.output("TABLE", "Instead of standard output");
  smote.files();
  smote.weight();
  smote.categories();
  smote.smote(smote_options);
  smote.parameters({"objective", "seed", "threads"});
}

[[noreturn]] void refuse_option(const CLI::App& app, const CLI::App& command, Text flag, Text source) {
  for (const CLI::App* other : app.get_subcommands({})) {
    if (other->get_option_no_throw(flag) == nullptr) continue;
    fail_usage("{}{} does not take {}; {} does", source, command.get_name(), flag, other->get_name());
  }
  std::vector<std::string> known;
  for (const CLI::Option* option : command.get_options()) {
    for (Text name : option->get_lnames()) known.push_back("--" + name);
  }
  fail_usage("{}unknown option {}; did you mean {}?", source, flag, nearest_word(flag, known));
}

void refuse_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(true);
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  for (Text extra : extras) {
    if (extra == "--") continue;
    if (!chosen.empty() && extra.starts_with('-'))
      refuse_option(app, *chosen[0], extra.substr(0, extra.find('=')), "");
    if (!chosen.empty())
      fail_usage("unexpected argument \"{}\"; see tussock {} --help", extra, chosen[0]->get_name());
    std::vector<std::string> names = {"--help", "--version"};
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    fail_usage("unknown command \"{}\"; did you mean {}?", extra, nearest_word(extra, names));
  }
}

/// Gives the file's values to the options that the command line left out.
void apply_config(const CLI::App& app, CLI::App& command, Text path) {
  std::vector<CLI::Option*> filled;
  for (const auto& [name, value] : read_config(path)) {
    CLI::Option* option = command.get_option_no_throw(flag_for(name));
    if (option == nullptr) refuse_option(app, command, flag_for(name), path + ": ");
    if (option->count() == 0) filled.push_back(option);
    if (std::ranges::count(filled, option) > 0)
      option->add_result(option->get_flag_value(flag_for(name).substr(2), value));
  }
  for (CLI::Option* option : filled) option->run_callback();
}

void refuse_training_options(const CLI::App& evaluate) {
  for (const CLI::Option* option : evaluate.get_options()) {
    const std::string& heading = option->get_group();
    if (option->count() > 0 &&
        (heading == kWindows || heading == kTraining || heading == kParameters || heading == kSplitting)) {
      fail_usage("{} does nothing with --model, which is already trained", option->get_name());
    }
  }
}

}  // namespace

std::optional<Request> parse_arguments(int count, const char* const* arguments) {
  Request request;
  SmoteOptions smote_options;
  CLI::App app("Gradient boosting for tables, and for telling a robot which ground it is on.", "tussock");
  app.set_version_flag("--version", "tussock " TUSSOCK_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  declare_commands(app, request, smote_options);
  try {
    app.parse(count, arguments);
    refuse_extras(app);
    if (request.command == nullptr) fail_usage("a command is needed\n\n{}", app.help());
    CLI::App& command = *app.get_subcommands().front();
    if (!request.config.empty()) apply_config(app, command, request.config);
    if (request.command == run_evaluate && command.count("--model") > 0) refuse_training_options(command);
    for (const char* flag : {"--k-neighbors", "--ratio", "--raw-distance"}) {
      const CLI::Option* option = command.get_option_no_throw(flag);
      if (option != nullptr && option->count() > 0) request.choices.smote = smote_options;
    }
    return request;
  } catch (const CLI::CallForVersion& version) {
    print_result(fmt::format("{}\n", version.what()));
  } catch (const CLI::CallForHelp&) {
    print_result(app.help());
  } catch (const CLI::ParseError& error) {
    // A misspelt flag is the likelier cause of whatever else went wrong.
    refuse_extras(app);
    fail_usage("{}; see --help", error.what());
  }
  return std::nullopt;
}

}  // namespace tussock::trainer
