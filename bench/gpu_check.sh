#!/usr/bin/env bash
# Runs the kit that `./run gpu-check --pack` left in build/gpu-check. It needs a driver and nothing else.
set -euo pipefail
kit=$(cd "$(dirname "$0")" && pwd)

ours() { LD_LIBRARY_PATH=$kit/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} TUSSOCK_REQUIRE_DEVICE=1 "$@"; }

echo "# The suite, on the card"
ours "$kit/card_tests" --gtest_brief=1 --gtest_fail_fast

if sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer); then
  # The sanitizers slow kernels a hundredfold, so they get the small cases.
  for tool in memcheck racecheck; do
    echo "# compute-sanitizer's $tool"
    ours timeout 100 "$sanitizer" --tool $tool --error-exitcode 1 "$kit/card_tests" --gtest_brief=1 \
      --gtest_filter='*/SameBytes.InSmallJobs*:*/SameBytes.InPrediction*:*/SameBytes.FromFeatures*'
  done
else
  echo "# compute-sanitizer is not installed, so memcheck and racecheck did not run"
fi

echo "# The benchmark"
if python3 "$kit/gpu_peer.py" 2>/dev/null; then
  data=$(mktemp -d)
  trap 'rm -r "$data"' EXIT
  ours "$kit/tussock_gpu_bench" "$data"
  python3 "$kit/gpu_peer.py" "$data"
else
  echo "XGBoost's CUDA build is not installed, so the only comparison is with our CPU path on all cores."
  ours "$kit/tussock_gpu_bench"
fi
