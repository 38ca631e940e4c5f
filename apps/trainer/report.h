// The page that --report asks for. check_output() checks its path.
#pragma once

#include "commands.h"
#include "training.h"
#include "tussock/page.h"

namespace tussock::trainer {

/// The page, with the command line and the notes printed so far. Its title is by default the data's name.
std::string report_page(const Request& request, PageContent content);

/// Writes report_page() to the request's report, if it has one.
void write_report(const Request& request, const PageContent& content);

/// As the request's folds say, with a progress bar, and with the diagnoses that its report needs.
Evaluation cross_validate_training(const Request& request, const Training& training);

/// Throws, before training, if the request has a report for which nothing held out could be scored.
void check_training_report(const Request& request, const Training& training);

/// Scores the last validation set that is not the training data, or else cross-validates.
void write_training_report(const Request& request, const Training& training, const Model& model);

}  // namespace tussock::trainer
