"""Figures that show the audio itself."""

import numpy as np

from replaycm.audio.cues import decibels, power_spectra
from replaycm.audio.framing import to_samples
from replaycm.results.report.canvas import COLOURS, GENUINE, SPOOF, Plot, legend_below, panels
from replaycm.results.report.inputs import CorpusAudio, ReportInputs
from replaycm.results.report.names import displayed

SHOWN_SECONDS = 5
FRAME_MS, HOP_MS = 64, 16
RANGE_DB = 90
EDGE_BAND = 1 / 8  # of the whole band, at each end


def examples(inputs: ReportInputs) -> list[int]:
    """A genuine training recording and up to two replays, as like it as the corpus's columns can tell."""
    genuine, spoofs = (np.flatnonzero(inputs.stored_in_train & of) for of in inputs.labelled.values())
    if not len(spoofs):
        return []
    described = [inputs.columns[name] for name in ("speaker", *inputs.conditions)]
    likeness = sum((column[spoofs] == column[genuine[0]]).astype(int) for column in described)
    first, *others = spoofs[np.argsort(-likeness, kind="stable")].tolist()
    different = (row for row in others if any(column[row] != column[first] for column in described))
    return [int(genuine[0]), first, *([next(different, others[0])] if others else [])]


def spectrograms(inputs: ReportInputs) -> Plot | None:
    """None where every replay is simulated, and so has no file."""
    rate, rows = inputs.settings["sample_rate"], examples(inputs)
    if not rows:
        return None
    length, hop, top = 2 * to_samples(FRAME_MS / 2, rate), to_samples(HOP_MS, rate), rate / 2000
    levels = []
    for row in rows:
        samples = inputs.read(inputs.columns["path"][row])
        levels.append(decibels(power_spectra(samples[: SHOWN_SECONDS * rate], length, hop)).T)
    loudest = max(level.max() for level in levels)
    bands = {"High band": (1 - EDGE_BAND, 1), "Whole band": (0, 1), "Low band": (0, EDGE_BAND)}
    figure, grid = panels([0.9, 1.7, 0.9], columns=len(rows), width=9.6, left=0.75, right=0.95, gap=0.18)
    for place, axes in enumerate(grid):
        band, column = divmod(place, len(rows))
        (title, (low, high)), level = list(bands.items())[band], levels[column]
        part = level[round(low * len(level)) : round(high * len(level))]
        image = axes.imshow(
            part,
            extent=(0, level.shape[1] * hop / rate, low * top, high * top),
            origin="lower",
            aspect="auto",
            cmap="magma",
            vmin=loudest - RANGE_DB,
            vmax=loudest,
        )
        axes.set_yticks(np.linspace(low * top, high * top, 3) if column == 0 else [])
        if column == 0:
            axes.set_ylabel(f"{title}\n(kHz)")
        if band == 0:
            label, name = (inputs.columns[key][rows[column]] for key in ("label", "utterance"))
            axes.set_title(f"{'Genuine' if label == 'genuine' else 'Replayed'}: {displayed(name, 24)}", y=1)
        if band == len(bands) - 1:
            axes.set_xlabel("Time (s)")
            axes.locator_params(axis="x", nbins=4)
        else:
            axes.set_xticks([])
    figure.colorbar(image, cax=figure.add_axes((0.915, 0.25, 0.012, 0.5)), label="Level (dBFS)")
    caption = (
        "A genuine training recording and the replays most like it by speaker and condition, with the "
        "highest and lowest bands enlarged. They need not be replays of that recording. "
        f"At most {SHOWN_SECONDS} s of each is shown."
    )
    return Plot("spectrograms", caption, figure)


def mean_spectra(inputs: ReportInputs, audio: CorpusAudio) -> Plot:
    spectra = audio.spectra
    kilohertz = np.linspace(0, inputs.settings["sample_rate"] / 2000, len(spectra["train", "genuine"]))
    figure, (levels, differences) = panels([1.6, 1.6], left=0.75, gap=0.35, legend_lines=1)
    for label, colour in (("genuine", GENUINE), ("spoof", SPOOF)):
        levels.plot(kilohertz, spectra["train", label], color=colour, label=label)
    levels.legend(loc="upper right")
    differences.axhline(0, color="#999999", linewidth=0.7)
    lines = []
    for subset, colour in zip(
        ["train", *inputs.experiment.measurable], ("black", *COLOURS[1:]), strict=False
    ):
        difference = spectra[subset, "spoof"] - spectra[subset, "genuine"]
        lines += differences.plot(kilohertz, difference, color=colour, linewidth=1.1, label=subset)
    levels.set(ylabel="Level in train (dBFS)")
    differences.set(ylabel="Spoof less genuine (dB)", xlabel="Frequency (kHz)")
    for axes in (levels, differences):
        axes.set_xlim(0, kilohertz[-1])
        axes.locator_params(nbins=4)
    legend_below(figure, lines, columns=3)
    caption = (
        "The classes' mean spectra, and their difference in each subset. Where the subsets disagree, what a "
        "model learns in training may not carry over."
    )
    return Plot("mean_spectra", caption, figure)
