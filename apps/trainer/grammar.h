// The options that several commands share. Only arguments.cpp includes this, since CLI11 is slow to compile.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>

#include "commands.h"
#include "fail.h"

namespace tussock::trainer {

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

inline std::string flag_for(std::string name) {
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

  CLI::Option* report() {
    return bind("Options", "--report", "FILE", "Also write the result as one HTML page", request_.report);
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

  void targets() {
    bind(kColumns, "--query", "COLUMN", "Rows that are ranked against each other, and held out together",
         data_.roles.group);
    bind(kColumns, "--more-labels", "B,C", "Further targets of a regression", data_.roles.more_labels)
        ->delimiter(',');
    bind(kColumns, "--base-margin", "A,B", "Margins that rows start from, a column for each output",
         data_.roles.base_margins)
        ->delimiter(',');
  }

  CLI::Option* rounds() {
    return bind("Options", "--rounds", "BEGIN:END", "Use only these rounds; 0:10 is the first ten",
                request_.rounds)
        ->delimiter(':')
        ->expected(2);
  }

  void split() {
    add(kSplitting, "--split", "HOW",
        "recording, block:SECONDS, group:COLUMN or random; by recording if there are any",
        [&split = request_.split](Text text) { split = parse_split(text); });
  }

  void categories() {
    bind(kTraining, "--categorical", "A,B",
         "Columns of a table that are categories even if they hold numbers", data_.roles.categorical)
        ->delimiter(',');
  }

  void signals() {
    // In tune, --time is the budget.
    bind(kSignals,
         command_.get_option_no_throw("--time") == nullptr ? "--time,--time-column" : "--time-column",
         "COLUMN", "The clock, or none; by default found by its name", data_.time);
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
    targets();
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

}  // namespace tussock::trainer
