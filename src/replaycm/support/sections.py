"""The base of every group of settings."""

from typing import ClassVar


class Section:
    """Settings are plain dataclasses, which pydantic validates before any job. So jobs need not import it."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False, "coerce_numbers_to_str": True}
