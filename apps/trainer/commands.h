// What the command line asks for, and the commands that do it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tussock/evaluate.h"
#include "tussock/online.h"
#include "tussock/tune.h"

namespace tussock::trainer {

/// Empty means not given.
struct Request {
  void (*command)(const Request&) = nullptr;
  std::string data = {};
  std::string model = {};
  std::string output = {};
  std::string format = {};
  std::string config = {};
  std::string saved_config = {};
  std::string report = {};
  std::string program = {};                    ///< As it was called.
  std::vector<std::string> command_line = {};  ///< Every argument, without the name of the program.
  std::vector<std::string> eval_sets = {};
  DataOptions data_options = {};
  ParameterList data_settings = {};  ///< The same options as they were given, as in a configuration file.
  TrainingChoices choices = {};
  Split split = {};
  FoldOptions folds = {};
  TuneOptions tuning = {};
  OnlineOptions online = {};
  std::string oob_predictions = {};
  std::optional<std::size_t> tree = {};
  std::string start_from = {};
  std::string checkpoint = {};
  double checkpoint_seconds = kCheckpointSeconds;
  std::vector<std::size_t> rounds = {};  ///< The first, and one past the last.
  bool shap = false;
  bool leaves = false;
  bool permutation_importance = false;
  bool oob = false;
  bool graphviz = false;
  bool json = false;
  bool locate = false;
};

/// Returns nothing if the arguments only asked for help or the version, which it prints. Throws a usage
/// Error.
std::optional<Request> parse_arguments(int count, const char* const* arguments);

void run_demo(const Request& request);
void run_train(const Request& request);
void run_evaluate(const Request& request);
void run_tune(const Request& request);
void run_predict(const Request& request);
void run_classify(const Request& request);
void run_inspect(const Request& request);
void run_features(const Request& request);
void run_smote(const Request& request);
void run_parameters(const Request& request);
void run_export(const Request& request);

}  // namespace tussock::trainer
