"""A job's data as files, and the quickest way for a peer to read them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.csv
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from bench.datasets import Rows
from bench.sweep.jobs import Data, Job


@dataclass(frozen=True)
class Files:
    seen: Path
    unseen: Path
    model: Path


def write_csv(rows: Rows, path: Path) -> None:
    columns = {f"f{at}": pyarrow.array(column, from_pandas=True) for at, column in enumerate(rows.features.T)}
    pyarrow.csv.write_csv(pyarrow.table({**columns, "label": rows.labels}), path)


def write_files(job: Job, data: Data, folder: Path) -> Files:
    files = Files(folder / "seen", folder / "unseen", folder / "model")
    for rows, path in ((data.seen, files.seen), (data.unseen, files.unseen)):
        if job.kind == "sparse":
            dump_svmlight_file(rows.features, rows.labels, str(path))
        else:
            write_csv(rows, path)
    return files


def read_rows(job: Job, path: Path) -> Rows:
    if job.kind == "sparse":
        features, labels = load_svmlight_file(path, n_features=job.columns, dtype=np.float32, zero_based=True)
        # Making it anew narrows the indices, as CatBoost needs.
        return Rows(
            sparse.csr_matrix((features.data, features.indices, features.indptr), features.shape),
            labels,
            job.classes,
        )
    pyarrow.set_cpu_count(job.threads)
    types = dict.fromkeys([*(f"f{at}" for at in range(job.columns)), "label"], pyarrow.float32())
    table = pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(column_types=types))
    values = np.array([column.to_numpy() for column in table.columns])
    return Rows(values[:-1].T, values[-1], job.classes)
