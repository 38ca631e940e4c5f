#include <fmt/format.h>

#include "commands.h"
#include "terminal.h"

namespace tussock::trainer {

void run_parameters(const Request& /*request*/) {
  std::string page =
      "# Parameters\n\n"
      "`tussock parameters` prints this page. The command line spells names with dashes. Python says "
      "`random_state` and\n"
      "`n_jobs` for `seed` and `threads`. [Learners](learners.md) explains how they work together.\n\n"
      "| Name | Default | Takes | Meaning |\n|---|---|---|---|\n";
  for (const ParameterInfo& parameter : parameter_table()) {
    std::string names = fmt::format("`{}`", parameter.name);
    for (const std::string& alias : parameter.aliases) names += fmt::format(", `{}`", alias);
    page += fmt::format("| {} | {} | {} | {} |\n", names, parameter.default_value, parameter.accepted,
                        parameter.help);
  }
  print_result(page);
}

}  // namespace tussock::trainer
