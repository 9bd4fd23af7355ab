"""The figures that Saranya and Murthy (Interspeech 2018) report on version 1 of ASVspoof 2017."""

from replaycm.results.report.table import Row

SOURCE = "Paper, corpus version 1"
_LS, _MLS, _CMLS = "dlfs-lfs+mfs", "dlfs-lfs+mfcc+mfs", "dlfs-cqcc+lfs+mfcc+mfs"


def _rows(keys: str, *values: tuple) -> list[Row]:
    return [dict(zip(keys.split(), row, strict=True)) for row in values]


TABLE_1 = _rows(
    "subset speakers utterances genuine spoof configurations hours",
    ("train", 10, 3016, 1508, 1508, 3, 2.22),
    ("dev", 8, 1710, 760, 950, 10, 1.44),
    ("eval", 24, 13306, 1298, 12008, 57, 11.94),
)
TABLE_2 = _rows(
    "system paper_dev_eer paper_dev_accuracy paper_eval_eer paper_eval_accuracy",
    ("cohort-cqcc", 4.49, 83.27, 26.40, 29.99),
    ("cohort-mfcc", 7.56, 92.22, 11.28, 72.53),
    ("cohort-mfs", 3.58, 95.55, 7.82, 77.16),
    ("cohort-lfs", 5.13, 95.38, 9.82, 71.77),
)
TABLE_3 = _rows(
    "system paper_dev_eer paper_eval_eer", (_CMLS, 3.30, 6.60), (_MLS, 3.98, 6.23), (_LS, 4.13, 6.65)
)
BESIDE_THE_LCNN = _rows(
    "system model dev_eer eval_eer parameters",
    ("the paper's DLFS that is best on dev", "gmm", 3.30, 6.60, None),
    ("the paper's DLFS that is best on eval", "gmm", 3.98, 6.23, None),
    ("the LCNN that the paper quotes", "lcnn, gmm", None, 7.37, 371_000),
)
TABLE_4 = _rows(
    "system stream paper_dev_trials paper_eval_trials",
    (_MLS, "lfs", 1020, 4477),
    (_MLS, "mfcc", 247, 2832),
    (_MLS, "mfs", 443, 5997),
)
TABLE_5 = _rows(
    "system stream paper_hits paper_misses paper_false_alarms",
    (_MLS, "lfs", 2999, 54, 1424),
    (_MLS, "mfcc", 1778, 6, 1048),
    (_MLS, "mfs", 5373, 8, 616),
    (_CMLS, "cqcc", 1372, 15, 2582),
    (_CMLS, "lfs", 693, 9, 260),
    (_CMLS, "mfcc", 1897, 4, 866),
    (_CMLS, "mfs", 5022, 7, 579),
)
