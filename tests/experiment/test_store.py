"""Stores, and the files that are merged from them."""

import csv
import json
import zlib
from pathlib import Path

import pytest

from featforge import InputError
from featforge.data.csv_text import parse_csv
from featforge.experiment.merging import merge
from featforge.experiment.store import as_csv, stored_rows, write_store
from featforge.selection.catalogue import BUILT_IN

RESULTS = Path("results/x")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store(name, *pieces):
    path = RESULTS / "store" / f"{name}.zip"
    record = {"name": name, "dataset": {"bundled": False, "versions": {"scores": len(name)}}}
    write_store(path, record, [(f"piece {place}", each) for place, each in enumerate(pieces)])
    return path


def merged(name="scores"):
    with open(RESULTS / f"{name}.csv", newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream))


def test_stores_and_their_pieces_merge_by_column_name():
    store("a", {"scores": "dataset,old,both\na,1,2\n"})
    store("bb", {"scores": "dataset,both,new\nbb,3,4\n"}, {"scores": "new,dataset\n5,bb\n"})
    merge(RESULTS)
    assert merged() == [
        ["dataset", "old", "both", "new"],
        ["a", "1", "2", ""],
        ["bb", "", "3", "4"],
        ["bb", "", "", "5"],
    ]
    assert json.loads((RESULTS / "run.json").read_text())["versions"] == {"scores": "1, 2"}


def test_names_stay_text_and_numbers_stay_numbers():
    names = ["=1+1", "-a", "@x", "+1", "'=quoted", "one\rtwo", 'say "hi",\nthen', "-1+1", "plain"]
    store("a", {"selections": as_csv([("column", "change"), *((name, -1.5e-7) for name in names)])})
    merge(RESULTS)
    rows = merged("selections")[1:]
    assert [change for _, change in rows] == ["-1.5e-07"] * len(names)
    assert not any(name.startswith(tuple("=+-@")) for name, _ in rows)
    assert parse_csv(RESULTS / "selections.csv", ["column"])["column"].tolist() == names


def test_a_store_gives_back_the_pieces_it_was_made_of():
    pieces = [
        {"scores": 'a,b\n1,"é\n土"\n2,3\n', "curves": "n\n"},
        {"scores": "a,b\n4,5\n", "curves": "n\n7\n"},
    ]
    stored = stored_rows(store("a", *pieces))
    assert {name: load() for name, load in stored.items()} == {
        "piece 0": pieces[0],
        "piece 1": pieces[1],
    }


def test_a_damaged_store_is_named_and_holds_nothing_for_the_cache():
    path = store("a", {"scores": "a\n1\n"})
    path.write_bytes(path.read_bytes()[:100])
    assert stored_rows(path) == {}
    with pytest.raises(InputError, match=r"results/x/store/a\.zip is damaged"):
        merge(RESULTS)


def test_a_large_table_packs_tighter_than_deflate_and_its_damage_is_seen():
    rows = (f"a,{repeat},column_{n * n % 997}\n" for repeat in range(300) for n in range(300))
    piece = {"selections": "dataset,repeat,column\n" + "".join(rows)}
    path = store("a", piece)
    assert path.stat().st_size < len(zlib.compress(piece["selections"].encode(), 9)) / 2
    assert stored_rows(path)["piece 0"]() == piece
    merge(RESULTS)
    assert len(merged("selections")) == 1 + 300 * 300

    damaged = bytearray(path.read_bytes())
    damaged[1000:1100] = bytes(100)
    path.write_bytes(damaged)
    assert stored_rows(path)["piece 0"]() is None
    with pytest.raises(InputError, match=r"results/x/store/a\.zip is damaged"):
        merge(RESULTS)


def test_two_versions_of_a_selector_are_never_pooled_and_todays_keeps_the_name():
    today = BUILT_IN["rfe"].version
    for name, version in (("a", today - 1), ("b", today)):
        part = {"bundled": False, "versions": {"rfe": version}, "settings": {"selectors": ["rfe"]}}
        rows = {"scores": f"dataset,selector\n{name},rfe\n"}
        write_store(RESULTS / f"store/{name}.zip", {"name": name, "dataset": part}, [("", rows)])
    merge(RESULTS)
    assert merged()[1:] == [["a", f"rfe (version {today - 1})"], ["b", "rfe"]]
