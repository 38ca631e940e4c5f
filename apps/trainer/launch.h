// Running as one of several processes that mpirun or srun has started.
#pragma once

#include <memory>

#include "commands.h"

namespace tussock::trainer {

/// Null for a process on its own. Throws a usage Error if it is one of several and MPI cannot be used.
std::unique_ptr<Collective> join_processes();

/// Throws a usage Error that names whatever the request holds that cannot be divided between processes.
void check_divisible(const Request& request, Collective& collective);

}  // namespace tussock::trainer
