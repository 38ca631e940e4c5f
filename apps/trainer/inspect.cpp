#include "tussock/inspect.h"

#include "commands.h"
#include "fail.h"
#include "terminal.h"

namespace tussock::trainer {

void run_inspect(const Request& request) {
  if (request.graphviz && !request.tree) fail_usage("--graphviz draws one tree; choose it with --tree N");
  if (request.json && request.tree)
    fail_usage("--json does nothing with --tree; a model saved as .json holds its trees");
  const Model model = Model::load(request.data);
  if (!request.tree) return print_result(request.json ? json_summary(model) : text_summary(model));
  print_result(request.graphviz ? tree_graphviz(model, *request.tree) : tree_text(model, *request.tree));
}

}  // namespace tussock::trainer
