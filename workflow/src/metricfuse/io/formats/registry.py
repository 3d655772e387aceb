"""The formats of users' files, by their endings. Any other ending is taken for delimited text.

A format's module has `read_views(request)` and `read_labels(request, ids)`.
"""

TEXT = "metricfuse.io.formats.text"
FOLDER = "metricfuse.io.formats.images"
FORMATS = {
    (".npy", ".npz"): "metricfuse.io.formats.numpy_files",
    (".mat", ".h5", ".hdf5"): "metricfuse.io.formats.matlab",
    (".xlsx", ".xlsm"): "metricfuse.io.formats.workbook",
    (".parquet", ".pq"): "metricfuse.io.formats.parquet",
    (".h5ad",): "metricfuse.io.formats.h5ad",
}
REFUSED = {
    (".pkl", ".pickle", ".joblib", ".pt", ".pth"): "loading one can run code, so save it as .npz",
    (".xls", ".xlsb", ".ods", ".numbers"): "save it as .xlsx or CSV",
    (".rds", ".rda", ".rdata"): "export it with write.csv",
    (".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst"): "unpack it first",
    (".json", ".jsonl", ".feather", ".arrow"): "save it as CSV or Parquet",
    (".mtx", ".loom", ".h5mu"): "save each matrix as .h5ad or .npz",
}
