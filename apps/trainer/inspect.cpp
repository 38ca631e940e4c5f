// Shows a model or some data, whichever the file is.
#include "tussock/inspect.h"

#include <algorithm>
#include <fstream>

#include "commands.h"
#include "fail.h"
#include "terminal.h"
#include "training.h"
#include "tussock/survey.h"

namespace tussock::trainer {
namespace {

bool is_pipe(const std::filesystem::path& path) {
  std::error_code reported_on_reading;
  return std::filesystem::is_other(path, reported_on_reading);
}

/// Only the first bytes count, so that a damaged model gets the error of a model. A pipe cannot be looked
/// into, nor read as often as a survey needs.
bool is_model(const std::filesystem::path& path) {
  if (is_pipe(path) || path.extension() == ".json") return true;
  std::string start;
  std::ifstream file(path, std::ios::binary);
  file.width(4);
  file >> start;
  return start.starts_with('\x89') || start.starts_with('{') || start.starts_with("[[") || start == "binf";
}

Model load_model(const std::filesystem::path& path) try {
  return Model::load(path);
} catch (const Error& error) {
  fail_data("{}{}", error.what(), is_pipe(path) ? "; if it is data, save it to a file first" : "");
}

void inspect_model(const Request& request) {
  for (const std::string& argument : request.command_line) {
    const std::string flag = argument.substr(0, argument.find('='));
    if (flag.starts_with("--") && flag != "--" && flag != "--json" && flag != "--tree" &&
        flag != "--graphviz")
      fail_usage("{} is for data, but {} is read as a model", flag, request.data);
  }
  const Model model = load_model(request.data);
  if (!request.tree) return print_result(request.json ? json_summary(model) : text_summary(model));
  print_result(request.graphviz ? tree_graphviz(model, *request.tree) : tree_text(model, *request.tree));
}

void inspect_data(const Request& request) {
  const TrainingPlan plan = make_plan(nullptr, request.choices);
  const Survey survey = survey_data(request.data, data_options(request, plan), plan.params.objective);
  print_result(request.json ? json_survey(survey) : text_survey(survey));
  if (!survey.bad_cells.empty()) fail_data("{}", survey.bad_cells.front());
}

}  // namespace

void run_inspect(const Request& request) {
  if (request.graphviz && !request.tree) fail_usage("--graphviz draws one tree; choose it with --tree N");
  if (request.json && request.tree)
    fail_usage("--json does nothing with --tree; a model saved as .json holds its trees");
  request.tree || is_model(request.data) ? inspect_model(request) : inspect_data(request);
}

}  // namespace tussock::trainer
