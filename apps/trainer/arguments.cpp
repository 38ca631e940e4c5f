// The command line's commands, and what is refused across their options.
#include "grammar.h"
#include "terminal.h"
#include "tussock/spelling.h"

namespace tussock::trainer {
namespace {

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
  Grammar inspect(app, request, "inspect", "Show what a model holds, or what is in or wrong with some data",
                  run_inspect);
  inspect.positional("MODEL|DATA", "A saved model; or a table, a folder of recordings, or a log",
                     request.data);
  inspect.command().add_flag("--json", request.json, "Print it as JSON");
  inspect.bind("Options", "--tree", "NUMBER", "Print this tree instead; the first is 0", request.tree)
      ->check(CLI::Range(0, INT32_MAX).description(""));
  inspect.command().add_flag("--graphviz", request.graphviz, "Print the tree for Graphviz");
  inspect.files();
  inspect.weight();
  inspect.signals();
  inspect.windows();
  inspect.categories();
  inspect.parameters({"objective", "threads"});
}

Grammar declare_tune(CLI::App& app, Request& request) {
  Grammar tune(app, request, "tune", "Search for better settings, and train with them", run_tune);
  tune.output("MODEL", "Text if it ends in .json, and compact otherwise")->required();
  tune.positive("Options", "--time", "SECONDS", "For the search and the final model (default 60)",
                request.tuning.seconds);
  tune.positive("Options", "--trials", "COUNT",
                "Candidates to try; without --time, every run gives the same model", request.tuning.trials);
  tune.add("Options", "--goal", "SCORE", "loss (default), accuracy, balanced_accuracy or macro_f1",
           [&request](Text name) { request.tuning.goal = parse_goal(name); });
  tune.bind("Options", "--save-config", "FILE",
            "Where the settings go; by default beside MODEL, ending in .config.json", request.saved_config);
  tune.command().add_flag("--json", request.json, "Print the scores and settings as JSON");
  tune.report();
  tune.split();
  tune.positive(kSplitting, "--test-size", "SHARE", "Kept from the search, to score the winner (default 0.2)",
                request.folds.test_size);
  return tune;
}

/// Declaring every option takes milliseconds, so commands that are not `wanted` go without those of training.
void declare_commands(CLI::App& app, Request& request, SmoteOptions& smote_options,
                      const std::function<bool(Text)>& wanted) {
  Grammar demo(app, request, "demo", "Simulate drives, train, evaluate and classify; needs no files",
               run_demo);
  demo.output("DIR", "Also write the simulated recordings to this new folder");
  demo.parameters({"seed", "threads", "device"});

  Grammar train(app, request, "train", "Train a model", run_train);
  train.output("MODEL", "Text if it ends in .json, and compact otherwise")->required();
  train.command().add_flag("--oob", request.oob, "Print a forest's out-of-bag score");
  train.bind("Options", "--oob-predictions", "FILE", "Write a forest's out-of-bag predictions as CSV",
             request.oob_predictions);
  train.bind("Options", "--start-from", "MODEL", "Add rounds or trees to this model, ours or XGBoost's",
             request.start_from);
  CLI::Option* checkpoint =
      train.bind("Options", "--checkpoint", "FILE", "Keep progress here, and go on from it if it exists",
                 request.checkpoint);
  train
      .bind("Options", "--checkpoint-seconds", "SECONDS", "From one to the next (default 30)",
            request.checkpoint_seconds)
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->needs(checkpoint);
  train.report();
  if (wanted("train")) train.training(smote_options);

  Grammar evaluate(app, request, "evaluate", "Cross-validate, or score a saved model", run_evaluate);
  CLI::Option* saved =
      evaluate.bind("Options", "--model", "MODEL", "Score this model instead of training", request.model);
  CLI::Option* json = evaluate.command().add_flag("--json", request.json, "Print the scores as JSON");
  evaluate.command()
      .add_flag("--permutation-importance", request.permutation_importance,
                "Print how much shuffling each feature raises the loss")
      ->needs(saved)
      ->excludes(json, evaluate.report());
  evaluate.rounds()->needs(saved);
  evaluate.split();
  evaluate.positive(kSplitting, "--folds", "COUNT", "Parts to hold out in turn (default 5)",
                    request.folds.folds);
  evaluate.positive(kSplitting, "--repeats", "COUNT", "Different splits to average (default 1)",
                    request.folds.repeats);
  evaluate.positive(kSplitting, "--test-size", "SHARE", "Hold out this share once, instead of folds",
                    request.folds.test_size);
  if (wanted("evaluate")) evaluate.training(smote_options);

  Grammar tune = declare_tune(app, request);
  if (wanted("tune")) tune.training(smote_options);

  Grammar predict(app, request, "predict", "Print a model's predictions as CSV", run_predict);
  predict.positional("MODEL", "A saved model", request.model);
  predict.positional("DATA", "A table, a folder of recordings, or one recording", request.data);
  predict.output("FILE", "Instead of standard output");
  CLI::Option* locate =
      predict.command().add_flag("--locate", request.locate, "Add each window's recording and end time");
  CLI::Option* shap =
      predict.command().add_flag("--shap", request.shap, "Print SHAP values instead")->excludes(locate);
  predict.command()
      .add_flag("--leaves", request.leaves, "Print each tree's leaf instead")
      ->excludes(locate, shap);
  predict.rounds();
  predict.targets();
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

  const Grammar parameters(app, request, "parameters", "Print the table of training parameters",
                           run_parameters);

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

[[noreturn]] void refuse_option(const CLI::App& command, Text flag, Text source) {
  Request request;
  SmoteOptions smote_options;
  CLI::App app;
  declare_commands(app, request, smote_options, [](Text) { return true; });
  std::string takers;
  for (const CLI::App* other : app.get_subcommands({})) {
    if (other->get_option_no_throw(flag) != nullptr)
      takers += (takers.empty() ? "" : ", ") + other->get_name();
  }
  if (!takers.empty())
    fail_usage("{}{} does not take {}; it is for {}", source, command.get_name(), flag, takers);
  std::vector<std::string> known;
  for (const CLI::Option* option : command.get_options()) {
    for (Text name : option->get_lnames()) known.push_back("--" + name);
  }
  fail_usage("{}unknown option {}{}", source, flag, did_you_mean(flag, known));
}

void refuse_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(true);
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  for (Text extra : extras) {
    if (extra == "--") continue;
    if (!chosen.empty() && extra.starts_with('-'))
      refuse_option(*chosen[0], extra.substr(0, extra.find('=')), "");
    if (!chosen.empty())
      fail_usage("unexpected argument \"{}\"; see tussock {} --help", extra, chosen[0]->get_name());
    std::vector<std::string> names = {"--help", "--version"};
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    fail_usage("unknown command \"{}\"{}", extra, did_you_mean(extra, names));
  }
}

/// Gives the file's values to the options that the command line left out.
void apply_config(CLI::App& command, Text path) {
  std::vector<CLI::Option*> filled;
  for (const auto& [name, value] : read_config(path)) {
    CLI::Option* option = command.get_option_no_throw(flag_for(name));
    if (option == nullptr) refuse_option(command, flag_for(name), path + ": ");
    if (option->count() == 0) filled.push_back(option);
    if (std::ranges::count(filled, option) > 0)
      option->add_result(option->get_flag_value(flag_for(name).substr(2), value));
  }
  for (CLI::Option* option : filled) option->run_callback();
}

ParameterList list_data_settings(const CLI::App& command) {
  ParameterList settings;
  for (const CLI::Option* option : command.get_options()) {
    const std::string& heading = option->get_group();
    if (heading != kFiles && heading != kColumns && heading != kSignals && heading != kWindows &&
        !option->check_lname("categorical"))
      continue;
    std::string name = option->get_lnames().front();
    std::ranges::replace(name, '-', '_');
    for (Text value : option->results()) settings.emplace_back(name, value);
  }
  return settings;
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
  Request request{.program = arguments[0], .command_line = {arguments + 1, arguments + count}};
  SmoteOptions smote_options;
  CLI::App app("Gradient boosting for tables, and for telling a robot which ground it is on.", "tussock");
  app.set_version_flag("--version", "tussock " TUSSOCK_VERSION);
  app.require_subcommand(0, 1)->allow_extras();
  declare_commands(app, request, smote_options,
                   [&](Text name) { return std::ranges::count(request.command_line, name) > 0; });
  try {
    app.parse(count, arguments);
    refuse_extras(app);
    if (request.command == nullptr) fail_usage("a command is needed\n\n{}", app.help());
    CLI::App& command = *app.get_subcommands().front();
    if (!request.config.empty()) apply_config(command, request.config);
    request.data_settings = list_data_settings(command);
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
