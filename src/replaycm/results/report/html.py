"""Filling in a page's template."""

from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from replaycm.results.report.names import LONG_NAME, short_name, without_folders

TEMPLATES = Path(__file__).parent / "templates"


def render_page(
    template: Path, title: str, settings: dict[str, Any], *, synthetic: bool, **values: Any
) -> str:
    environment = Environment(
        loader=FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(LONG_NAME=LONG_NAME, short_name=short_name)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    shown = yaml.safe_dump(
        without_folders(settings), sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    return environment.get_template(template.name).render(
        title=title, settings=shown, synthetic=synthetic, **values
    )
