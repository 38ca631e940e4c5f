// The forms that recordings come in. `notes` must not be empty.
#pragma once

#include "tussock/recording.h"

namespace tussock {

std::vector<Recording> read_folder(const std::filesystem::path& folder, const RecordingOptions& options,
                                   const NoteSink& notes);

/// The one recording that `file` is a stream of, with the other streams beside it.
Recording read_with_siblings(const std::filesystem::path& file, const RecordingOptions& options,
                             const NoteSink& notes);

/// Cut wherever the label, run or group changes.
std::vector<Recording> read_log(const TableFile& file, const RecordingOptions& options,
                                const NoteSink& notes);

/// One recording for each series, named after the recording that the labels say it came from.
std::vector<Recording> read_series(const TableFile& file, const RecordingOptions& options,
                                   const NoteSink& notes);

}  // namespace tussock
