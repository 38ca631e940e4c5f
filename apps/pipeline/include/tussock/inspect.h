// What a model holds, for people and for programs.
#pragma once

#include <string>

#include "tussock/model.h"

namespace tussock {

std::size_t count_nodes(const Ensemble& ensemble);

/// Its inputs, classes, recipe, size and most important features.
std::string text_summary(const Model& model);

/// The same in full, as one JSON object with the keys that docs/command-line.md lists.
std::string json_summary(const Model& model);

// Trees are numbered from 0, through all ensembles. Both throw a usage Error if there is no such tree.
std::string tree_text(const Model& model, std::size_t number);
std::string tree_graphviz(const Model& model, std::size_t number);

}  // namespace tussock
