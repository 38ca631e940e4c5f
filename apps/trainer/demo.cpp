// The whole job on simulated drives, with no files needed.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <functional>

#include "fail.h"
#include "output.h"
#include "report.h"
#include "terminal.h"
#include "tussock/csv_output.h"
#include "tussock/replay.h"
#include "tussock/simulate.h"

namespace tussock::trainer {
namespace {

namespace fs = std::filesystem;

/// Recording "grass/03" becomes grass/imu_03.csv and grass/wheels_03.csv.
void save_recordings(std::span<const Recording> recordings, const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    fail_usage("{} already exists; simulated recordings go in a new or empty folder", folder.string());
  }
  for (const Recording& recording : recordings) {
    fs::create_directories(folder / recording.label);
    const std::string number = fs::path(recording.name).filename();
    for (const Stream& stream : recording.streams) {
      write_csv(folder / recording.label / fmt::format("{}_{}.csv", stream.name, number),
                [&](CsvWriter& csv) { write_stream(csv, stream); });
    }
  }
}

std::string describe_drive(const SimulatedDrive& drive, const Model& model) {
  constexpr std::size_t kDecisionsPerLine = 6;
  std::string text = "     time  ground    predicted  probability\n";
  std::size_t decisions = 0;
  OnlineClassifier classifier(model, {.streams = stream_layouts(drive.recording)});
  replay(classifier, drive.recording.streams, [&](const Decision& decision) {
    if (decision.probabilities.empty() || decisions++ % kDecisionsPerLine != 0) return;
    const double time = static_cast<double>(decision.stamp) / 1e9;
    text += fmt::format("  {:5.1f} s  {:<8}  {:<9}  {:.2f}\n", time,
                        drive.grounds.at(static_cast<std::size_t>(time / drive.seconds_each)), decision.label,
                        std::ranges::max(decision.probabilities));
  });
  return text;
}

/// A page of an earlier demo starts with the same bytes, up to the end of its title.
bool may_replace(const fs::path& path, std::string_view page) {
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::is_regular_file(status)) return !fs::exists(status);
  std::string start(page.find("</title>"), '\0');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  return page.starts_with(start);
}

/// Returns a sentence on where the page is. The demo needs no files, so it does not fail for want of one.
std::string save_page(std::string_view page) {
  try {
    std::string path = "tussock-demo.html";
    for (int number = 2; !may_replace(path, page); ++number)
      path = fmt::format("tussock-demo-{}.html", number);
    write_text(path, page);
    return "Wrote a report, to open in a browser: " + fs::absolute(path).string();
  } catch (const std::runtime_error& error) {
    return fmt::format("Wrote no report ({}); run the demo in a folder that you can write to.", error.what());
  }
}

}  // namespace

void run_demo(const Request& request) {
  const Recipe& recipe = find_recipe("");
  const TrainingPlan plan = make_plan(&recipe, request.choices);
  const std::vector<Recording> recordings = simulate_recordings(plan.params.seed);
  if (!request.output.empty()) save_recordings(recordings, request.output);
  const Examples examples = make_signal_examples(
      recordings, {.table = {.threads = plan.params.threads}, .speed = {"speed"}, .current = {"current"}}, {},
      print_note);
  print_result(fmt::format("1. Simulated {} drives of a wheeled robot on {} kinds of ground{}.\n",
                           recordings.size(), examples.rows.schema.classes.size(),
                           request.output.empty() ? "" : ", and wrote them to " + request.output));

  const Model model = fit(examples, plan, {.notes = print_note});
  print_result(fmt::format("2. Trained the {} recipe on {} windows of {} features.\n", recipe.name,
                           examples.rows.features.rows, examples.rows.features.columns));

  const Evaluation evaluation = [&] {
    ProgressBar bar("evaluating");
    return cross_validate(examples, plan, {.diagnose = true},
                          {.on_progress = std::ref(bar), .notes = print_note});
  }();
  print_result(
      "3. Scored it on whole drives held out from training. Simulated ground is easier than real.\n\n" +
      text_report(evaluation));

  print_result("\n4. Classified an unseen simulated drive online, sample by sample.\n\n" +
               describe_drive(simulate_unseen_drive(plan.params.seed), model));
  const std::string page = report_page(request, {.evaluation = evaluation,
                                                 .examples = examples,
                                                 .plan = &plan,
                                                 .model = &model,
                                                 .title = "Demo on simulated drives",
                                                 .remark = "Simulated ground is easier than real."});
  print_result(fmt::format("\n5. {}\n", save_page(page)));
  print_result(
      fmt::format("\nNext, try your own recordings, laid out as DIR/<class>/*.csv, or any table:\n"
                  "  {0} evaluate DIR --report report.html\n"
                  "  {0} evaluate TABLE.csv --label COLUMN --report report.html\n",
                  request.program));
}

}  // namespace tussock::trainer
