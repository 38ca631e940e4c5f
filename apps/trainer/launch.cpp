#include "launch.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "fail.h"
#include "parallel/processes.h"
#include "parse_text.h"

namespace tussock::trainer {

std::unique_ptr<Collective> join_processes() {
  // Open MPI, MPICH and its kin, and srun. The first that is set decides, since mpirun may run inside srun.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): no thread has started.
    int size = 0;
    if (text == nullptr || !parse_number(text, size, 1, INT32_MAX)) continue;
    if (size == 1) return nullptr;
    // Open MPI's own plug-ins look for its symbols in the global scope.
    void* module = dlopen("libtussock_mpi.so", RTLD_NOW | RTLD_GLOBAL);
    void* join = module != nullptr ? dlsym(module, "tussock_join_mpi") : nullptr;
    const std::string otherwise =
        fmt::format("; if this is a job of its own, run `env {}=1 tussock ...`", variable);
    if (join == nullptr) {
      const char* reason = dlerror();  // NOLINT(concurrency-mt-unsafe)
      fail_usage(
          "this is one of {} processes, but this tussock has no MPI ({}); build it from source where MPI is "
          "installed{}",
          size, reason, otherwise);
    }
    std::unique_ptr<Collective> collective(reinterpret_cast<Collective* (*)()>(join)());
    if (collective->in_job().size == size) return collective;
    fail_usage(
        "{} says {} processes, but MPI sees {}; use the launcher of the MPI that tussock was built with{}",
        variable, size, collective->in_job().size, otherwise);
  }
  return nullptr;
}

void check_divisible(const Request& request, Collective& collective) {
  const Processes processes(&collective);
  const std::vector<std::string> all =
      processes.gather_lists(std::vector{fmt::to_string(fmt::join(request.command_line, "\n"))});
  if (std::ranges::count(all, all.front()) != std::ssize(all))
    fail_usage("the processes were given different arguments; each takes its own rows of the same DATA");
  if (request.command != run_train)
    fail_usage("{} cannot be divided between processes; only train can", request.command_line.front());
  std::vector<std::string> inputs = request.eval_sets;
  inputs.push_back(request.data);
  const auto is_stream = [](const std::string& path) {
    std::error_code reported_on_reading;
    return std::filesystem::is_other(path, reported_on_reading);
  };
  for (const auto& [name, is_used] :
       {std::pair{"signals (use `tussock features` to make a table)",
                  recipe_for(request.data, request.data_options) != nullptr},
        {"a pipe", std::ranges::any_of(inputs, is_stream)},
        {"--balance smote", request.choices.balance == Balance::smote},
        {"a ranking objective", is_ranking(with_parameters({}, request.choices.parameters).objective)},
        {"--query", !request.data_options.roles.group.empty()},
        {"--oob", request.oob},
        {"--oob-predictions", !request.oob_predictions.empty()},
        {"--report", !request.report.empty()}}) {
    if (is_used) fail_usage("{} cannot be divided between processes", name);
  }
}

}  // namespace tussock::trainer
