"""The formats of users' files, by their endings.

A format's module has `read_views(request)`, and may have `read_columns(request)` for labels
and the like, which gives Columns or the Grids that may hold them. Of the formats that share an
ending, the first whose `holds(path)` is true reads it.
"""

from pathlib import Path

_PANDAS = "metricfuse.io.formats.pandas_tables"
FOLDER = "/"
OTHER = "*"  # any ending that no other entry has
FORMATS = {
    (".npy", ".npz"): "metricfuse.io.formats.numpy_files",
    (".h5ad", ".h5mu", ".h5", ".hdf5"): "metricfuse.io.formats.anndata_files",
    (".mtx", ".h5", FOLDER): "metricfuse.io.formats.tenx",
    (".mat", ".h5", ".hdf5"): "metricfuse.io.formats.matlab",
    (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"): "metricfuse.io.formats.workbook",
    (".parquet", ".pq", ".feather", ".arrow", ".orc", FOLDER): _PANDAS,
    (".json", ".jsonl", ".ndjson", ".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"): _PANDAS,
    (".rds", ".rda", ".rdata"): "metricfuse.io.formats.r_data",
    (".qza",): "metricfuse.io.formats.qiime",
    (FOLDER, OTHER): "metricfuse.io.formats.sample_folders",
    (".phy", ".phylip", ".csv", ".tsv", OTHER): "metricfuse.io.formats.phylip",
    (".csv", ".tsv", OTHER): "metricfuse.io.formats.text",
}
# The modules that unpack text.
PACKED = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
REFUSED = {
    (".pkl", ".pickle", ".joblib", ".pt", ".pth"): (
        "pickles",
        "loading one can run code, so save the arrays with numpy.savez",
    ),
    (".numbers",): ("these spreadsheets", "save it as .xlsx or CSV"),
    (".zip", ".tar", ".tgz", ".7z", ".rar", ".zst"): ("archives", "unpack it first"),
    (".loom",): ("loom files", "save it as .h5ad with scanpy.read_loom(FILE).write(NEW)"),
    (".h5seurat",): ("h5Seurat files", "convert it with SeuratDisk::Convert(FILE, 'h5ad')"),
    (".biom",): ("BIOM tables", "convert it with: biom convert --to-tsv -i FILE -o table.tsv"),
    (".gctx",): ("GCTX files", "convert it to .gct with cmapPy's gctx2gct"),
    (".soft",): ("GEO SOFT files", "download the series matrix instead"),
    (".qzv",): ("QIIME 2 visualisations", "give the .qza file that it was made from"),
    (".vcf", ".bcf"): ("VCF files", "write genotypes as a table with: plink --recode A"),
    (".ped", ".bgen", ".pgen"): ("these genotypes", "write them as a table with: plink --recode A"),
    (".maf",): ("MAF files", "count them with maftools::mutCountMatrix and write.csv"),
    (".bam", ".sam", ".cram", ".fastq", ".fq"): ("sequencing reads", "count them first"),
    (".fasta", ".fa", ".nwk", ".newick"): ("sequences and trees", "write their distance matrix"),
    (".fcs",): ("FCS files", "export flowCore::exprs with write.csv"),
    (".svm", ".libsvm"): ("SVMlight files", "convert it with sklearn's load_svmlight_file"),
    (".arff",): ("ARFF files", "convert it with scipy.io.arff.loadarff and pandas"),
    (".safetensors",): ("safetensors files", "save the arrays with numpy.savez"),
    (".nc", ".nii"): ("NetCDF and NIfTI files", "save the array with numpy.save"),
    (".db", ".sqlite"): ("databases", "export the table as CSV"),
}


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in PACKED else path


def ending_of(path: Path) -> str:
    return FOLDER if path.is_dir() else unpacked(path).suffix.lower()
