"""From Snakemake's config to one config an experiment."""

import re
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import yaml
from snakemake.utils import update_config

from replaycm.support.errors import InputError

NOT_OURS = ("custom", "pathvars")  # users' own section, and one that Snakemake reads
_PLAIN_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)?(\.\d+)?(?<=\d)([eE][-+]?\d+)?")


def experiment_configs(config: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The config itself or, for each entry of `experiments`, the config with that entry's changes."""
    shared = {key: value for key, value in config.items() if key not in NOT_OURS}
    entries = shared.pop("experiments", None)
    shared = _with_dotted_vary(shared)
    if not entries:
        return [shared]
    if not isinstance(entries, Mapping) or not all(
        isinstance(entry, Mapping | None) for entry in entries.values()
    ):
        raise InputError("experiments: give each name the settings that differ, as in {wide: {trim: true}}.")
    configs = []
    for name, changes in entries.items():
        update_config(merged := deepcopy(shared), _with_dotted_vary(changes or {}))
        configs.append(
            {key: value for key, value in merged.items() if key not in NOT_OURS} | {"experiment": name}
        )
    return configs


def is_unset(value: Any) -> bool:
    """The command line gives null as text."""
    return value is None or value == {} or str(value).lower() in ("null", "none", "false")


def with_setting(config: Mapping[str, Any], dotted_name: str, value: Any) -> dict[str, Any]:
    """A copy with this change, merged as a later config file would be."""

    def nested(section: Any, name: str) -> dict[str, Any]:
        known = section if isinstance(section, Mapping) else {}
        # The name of a stream or of a test set may itself have a dot.
        starts = (key for key in map(str, known) if f"{name}.".startswith(f"{key}."))
        key = max(starts, key=len, default=name.partition(".")[0])
        return {key: deepcopy(value) if key == name else nested(known.get(key), name[len(key) + 1 :])}

    update_config(changed := deepcopy(dict(config)), nested(config, dotted_name))
    return changed


def _with_dotted_vary(config: Mapping[str, Any]) -> dict[str, Any]:
    """`vary` as a list of values for each dotted name, or None for one that is no longer varied."""
    if not isinstance(vary := config.get("vary"), Mapping):
        return dict(config)
    return {**config, "vary": dict(_varied(vary))}


def _varied(vary: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, list[Any] | None]]:
    for key, values in vary.items():
        if isinstance(values, Mapping):
            yield from _varied(values, f"{prefix}{key}.")
        elif values in (None, "null"):
            yield f"{prefix}{key}", None
        else:
            given = values.split(",") if isinstance(values, str) else values
            yield f"{prefix}{key}", list(given) if isinstance(given, list | tuple) else [given]


def refuse_repeated_keys(files: Iterable[str | Path]) -> None:
    """A YAML reader keeps the last of two equal keys, and drops the first without a word."""
    for file in files:
        try:
            waiting, seen = [yaml.compose(Path(file).read_bytes(), yaml.SafeLoader)], set()
        except yaml.YAMLError:  # JSON with tabs, which Snakemake has read
            continue
        while waiting:
            if id(node := waiting.pop()) in seen:  # an alias
                continue
            seen.add(id(node))
            if isinstance(node, yaml.SequenceNode):
                waiting += node.value
            elif isinstance(node, yaml.MappingNode):
                lines: dict[str, int] = {}
                for key, value in node.value:
                    if (name := str(key.value)) in lines and name != "<<":
                        raise InputError(
                            f"{file}, line {key.start_mark.line + 1}: {name} is set again, after line "
                            f"{lines[name]}, and only one would count. Merge the two."
                        )
                    lines[name] = key.start_mark.line + 1
                    waiting.append(value)


def with_typed_options(config: Any, command_line: Mapping[str, Any]) -> Any:
    """Inside a mapping, `--config` gives every value as text.

    Our own settings have types to restore it by. The `options` of a user's feature, and the values under
    `vary`, get what a file would give.
    """
    given = set(_leaves(command_line))
    if isinstance(vary := command_line.get("vary"), Mapping) and isinstance(config.get("vary"), Mapping):
        typed = {name: _all_typed(values) for name, values in _varied(vary)}
        config = {**config, "vary": dict(_varied(config["vary"])) | typed}

    def restore(value: Any, keys: tuple[Any, ...]) -> Any:
        if isinstance(value, Mapping):
            return {key: restore(item, (*keys, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [restore(item, keys) for item in value]
        is_option = "options" in keys[2:] and isinstance(value, str)
        return _typed(value) if is_option and (keys[keys.index("options") :], value) in given else value

    return restore(config, ())


def _leaves(value: Any, keys: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Each option's keys from `options` down, with its value."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _leaves(item, (*keys, key))
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, keys)
    elif "options" in keys:
        yield keys[keys.index("options") :], value


def _all_typed(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _all_typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_all_typed, value))
    return _typed(value.strip()) if isinstance(value, str) else value


def _typed(text: str) -> Any:
    if _PLAIN_NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return yaml.safe_load(text) if text.isalpha() else text  # true, no, null and the like
