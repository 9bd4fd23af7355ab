import json
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from replaycm.support.serialising import LONG, restored, to_json


class Pair(NamedTuple):
    name: str
    values: np.ndarray


@dataclass
class Base:
    sizes: list[tuple[int, float]]
    pair: Pair | None


@dataclass
class Derived(Base):
    files: dict[str, bytes]
    nested: list[Base]


RECORD = Derived([(1, 0.5)], Pair("a", np.eye(2, dtype=np.float16)), {"a/b": b"\0\xff"}, [Base([], None)])


def test_a_record_comes_back_with_its_types():
    arrays = {}
    again = restored(Derived, json.loads(to_json(RECORD, arrays)), arrays)
    assert (again.sizes, again.files, again.nested) == (RECORD.sizes, RECORD.files, RECORD.nested)
    assert again.pair.name == "a" and again.pair.values.dtype == np.float16
    np.testing.assert_array_equal(again.pair.values, np.eye(2))


def test_a_record_can_be_read_as_its_base_and_arrays_can_stand_in_the_json():
    arrays = {}
    assert type(restored(Base, json.loads(to_json(RECORD, arrays)), arrays)) is Base
    plain = restored(Pair, json.loads(to_json(Pair("a", np.array([True, False])))), {})
    assert plain.values.dtype == bool and plain.values.tolist() == [True, False]


@dataclass
class Table:
    columns: dict[str, list[str]]
    scores: np.ndarray


def test_long_columns_come_back_exactly_and_share_their_cells():
    columns = {"id": list(map(str, range(LONG))), "room": ["café", "", "hall", "hall"] * LONG, "none": []}
    table = Table(columns, np.random.default_rng(0).normal(size=(LONG, 2)))
    back = restored(Table, json.loads(to_json(table)), {})
    assert back.columns == columns
    assert len(set(map(id, back.columns["room"]))) == 3
    np.testing.assert_array_equal(back.scores, table.scores, strict=True)
