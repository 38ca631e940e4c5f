"""Times XGBoost's CUDA build on the data sets that tussock_gpu_bench left in a folder.

It stands alone, since a GPU machine may have nothing of ours. Without a folder it only checks for that build.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
import xgboost

if not xgboost.build_info()["USE_CUDA"]:
    sys.exit("this XGBoost has no CUDA")

for folder in sys.argv[1:]:
    print(f"\n## XGBoost {xgboost.__version__} on the same card\n\n| Input | Seconds to train |\n|---|---|")
    for path in sorted(Path(folder).glob("*.f32")):
        name, rows, columns = path.stem.split("_")
        values = np.fromfile(path, np.float32)
        features, labels = values[: -int(rows)].reshape(-1, int(columns)), values[-int(rows) :]
        times = []
        for _ in range(3):
            start = time.perf_counter()
            xgboost.XGBClassifier(n_estimators=100, max_depth=6, learning_rate=0.1, device="cuda").fit(
                features, labels
            )
            times.append(time.perf_counter() - start)
        print(f"| {name} | {statistics.median(times):.3f} |", flush=True)
