"""Detection costs, and all of a system's figures together."""

import numpy as np

from replaycm.metrics.curves import Curve, pooled

MISS_WEIGHT = 1.9  # of the ASVspoof 5 cost, against 1 for a false alarm
PRIOR_SPOOF, PRIOR_TARGET, PRIOR_NONTARGET = 0.05, 0.9405, 0.0095
FALSE_ALARM_COST = 10

TandemCosts = tuple[float, float, float]


def act_dcf(llrs: np.ndarray, genuine: np.ndarray) -> float:
    """The detection cost at the Bayes threshold. Meaningful for calibrated log-likelihood ratios only."""
    accepted = llrs >= -np.log(MISS_WEIGHT)
    return float(MISS_WEIGHT * np.mean(~accepted[genuine]) + np.mean(accepted[~genuine]))


def cllr(llrs: np.ndarray, genuine: np.ndarray) -> float:
    """The cost of log-likelihood ratios in bits: 0 is perfect, 1 is no information."""
    return float(
        (np.logaddexp(0, -llrs[genuine]).mean() + np.logaddexp(0, llrs[~genuine]).mean()) / np.log(4)
    )


def tandem_costs(target: np.ndarray, nontarget: np.ndarray, spoof: np.ndarray) -> TandemCosts:
    """The t-DCF's C0, C1 and C2, from a verification system's scores at its EER threshold."""
    curve = Curve.of(*pooled(target, nontarget))
    threshold = curve.scores[max(0, int(curve.nearest_point()) - 1)]
    c0 = PRIOR_TARGET * np.mean(target < threshold)
    c0 += FALSE_ALARM_COST * PRIOR_NONTARGET * np.mean(nontarget >= threshold)
    return (
        float(c0),
        float(PRIOR_TARGET - c0),
        float(FALSE_ALARM_COST * PRIOR_SPOOF * np.mean(spoof >= threshold)),
    )


def measures(
    scores: np.ndarray,
    accepted: np.ndarray,
    genuine: np.ndarray,
    tandem: TandemCosts | None = None,
) -> dict[str, np.ndarray]:
    """The columns of `eer.csv` for one or many systems: EERs and accuracy in percent, errors as counts.

    Trials of one class get only the accuracy and the counts.
    """
    columns = {
        "accuracy": 100 * np.mean(accepted == genuine, axis=-1),
        "misses": np.sum(genuine & ~accepted, axis=-1),
        "false_alarms": np.sum(accepted & ~genuine, axis=-1),
    }
    if genuine.all() or not genuine.any():
        return columns
    curve = Curve.of(scores, genuine)
    columns = {"eer": 100 * curve.eer(), **columns}
    columns |= {"eer_nearest": 100 * curve.nearest_eer(), "min_dcf": curve.min_cost(MISS_WEIGHT, 1)}
    if tandem:
        c0, c1, c2 = tandem
        cost = curve.min_cost(c1, c2)
        with np.errstate(invalid="ignore"):  # undefined where verification alone rejects every spoof
            columns |= {
                "min_tdcf_2019": cost / min(c1, c2),
                "min_tdcf_2021": (c0 + cost) / (c0 + min(c1, c2)),
            }
    return columns


def error_rates(accepted: np.ndarray, genuine: np.ndarray) -> dict[str, np.ndarray]:
    """In percent of each class that is there, for one or many systems."""
    errors = {"miss_rate": ~accepted[..., genuine], "false_alarm_rate": accepted[..., ~genuine]}
    return {name: 100 * wrong.mean(axis=-1) for name, wrong in errors.items() if wrong.size}


def llr_measures(
    llrs: np.ndarray, genuine: np.ndarray, threshold: float, tandem: TandemCosts | None = None
) -> dict[str, float]:
    """One system's `measures` as plain numbers, with the two that judge its calibration."""
    figures = {
        name: value.item() for name, value in measures(llrs, llrs > threshold, genuine, tandem).items()
    }
    return figures | {"act_dcf": act_dcf(llrs, genuine), "cllr": cllr(llrs, genuine)}
