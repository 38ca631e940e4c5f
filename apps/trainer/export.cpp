#include "tussock/export.h"

#include "commands.h"
#include "output.h"
#include "terminal.h"

namespace tussock::trainer {

void run_export(const Request& request) {
  const ExportFormat format = parse_export_format(request.format);
  check_output(request);
  const Model model = Model::load(request.model);
  write_whole(request.output, [&] { export_to_file(model, format, request.output, print_note); });
}

}  // namespace tussock::trainer
