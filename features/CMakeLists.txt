add_library(tussock_features STATIC
  src/names.cpp
  src/overlap.cpp
  src/read/clock.cpp
  src/read/find_clock.cpp
  src/read/folder.cpp
  src/read/log.cpp
  src/read/log_feed.cpp
  src/read/log_file.cpp
  src/read/pipe_feed.cpp
  src/read/recordings.cpp
  src/read/ros_topics.cpp
  src/recipes/adaptive.cpp
  src/recipes/drivetrain.cpp
  src/recipes/moments.cpp
  src/recipes/periodogram.cpp
  src/recipes/statistics.cpp
  src/recipes/terrain.cpp
  src/recipes/vibration.cpp
  src/recipes/wavelet.cpp
  src/window/aligned.cpp
  src/window/layout.cpp
  src/window/live_windows.cpp
  src/window/resampler.cpp
  src/window/timing.cpp
  src/window/track.cpp
  src/window/windows.cpp
)
add_library(Tussock::features ALIAS tussock_features)
target_include_directories(tussock_features
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE src)
target_link_libraries(tussock_features
  PUBLIC Tussock::engine
  PRIVATE $<BUILD_INTERFACE:tussock_internals>)
