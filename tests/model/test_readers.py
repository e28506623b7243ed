"""Typed numbers, experiment files, links and CSV files."""

import copy
import json
import random

import pytest

from backprop_lab.kernel.wasm_engine import KernelEngine
from backprop_lab.model.engine import NumpyEngine
from backprop_lab.model.errors import Refusal
from backprop_lab.model.experiment import Experiment
from backprop_lab.model.formats.data_file import importing, reading_table
from backprop_lab.model.formats.experiment_file import top_level
from backprop_lab.model.formats.fields import parse_json
from backprop_lab.model.formats.link import fragment, read_link
from backprop_lab.model.formats.numbers import read_number, read_whole
from backprop_lab.model.formats.run_file import read_run, run_content
from backprop_lab.model.formats.text import decode
from backprop_lab.model.jobs import finish
from backprop_lab.model.record import record_of
from tests.support.cases import random_experiment, run_to


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,5", 0.5),
        (".5", 0.5),
        ("1e-2", 0.01),
        ("−0.3", -0.3),
        (" +2. ", 2),
        ("0,125", 0.125),
        ("1,234.5", 1234.5),
        ("1e−3", 0.001),
    ],
)
def test_a_number_is_read_as_people_type_it(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("abc", "not a number"),
        ("nan", "not a number"),
        ("inf", "not a number"),
        ("1e999", "limit"),
        ("1,250", "could mean"),
    ],
)
def test_an_unusable_number_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_number(text)


@pytest.mark.parametrize("text", ["5000", "5,000", "5.000", "5 000", "5e3", "5000.0"])
def test_a_count_may_have_a_thousands_separator(text):
    assert read_whole(text, 1, 10**9) == 5000


def opened(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return read_run(top_level(parse_json(text)), NumpyEngine)


def test_an_empty_file_is_the_xor_page():
    assert record_of(opened({}).experiment).loss == 0.8111406787677821


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"optimizer": "adam"}, "“optimizer”. Did you mean “optimiser”"),
        ({"loss": "MSE"}, "loss: .* Did you mean “mse”"),
        ({"format": 2, "novelty": 1}, "format: .*newer"),
        ({"loss": "cross_entropy"}, "loss: cross-entropy .* linear"),
        ({"output": "softmax"}, "output: softmax of a single"),
        ({"sizes": [3, 2, 1]}, "inputs: sizes has 3 inputs, but the data has 2"),
        ({"sizes": [2, 33, 1]}, "sizes: the limit is 32"),
        ({"sizes": [2, *[2] * 9, 1]}, "sizes: the limit is 8"),
        ({"sizes": [65, 1]}, "sizes: the limit is 64"),
        ({"sizes": [2, 17]}, "sizes: the limit is 16"),
        ({"sizes": [2, 1.5, 1]}, "sizes: .*whole"),
        ({"inputs": [[0, 0]] * 50_001}, "inputs: the limit is 50,000"),
        ({"inputs": [[0, 0], [1]]}, "inputs: row 2"),
        ({"targets": [[0], [1]]}, "targets: there are 2 rows, but inputs has 4"),
        ({"targets": [[0], [1], [True], [0]]}, "targets: “true” is not a number"),
        (
            {"start": [{"W": [[1, 0]], "b": [0, 0]}, {"W": [[1, 1]], "b": [0]}]},
            r"start\[0\].W: its shape is 1×2, but it must be 2×2",
        ),
        ('{"learning_rate": NaN}', "learning_rate"),
        ('{"inputs": [[0, 0], [0, 1], [1, 0], [1, Infinity]]}', "inputs: NaN, infinity"),
        ('{"l2": 1, "l2": 2}', "“l2” is given twice"),
        ({"batch_size": 0}, "batch_size"),
        ({"holdout": 1}, "holdout"),
        ("[" * 100_000, "nested too deeply"),
        ('{"sizes": [2, 2, 1],}', "line 1, column"),
        ("[]", "JSON object"),
        (" " * (20 * 2**20 + 1), "20 MB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_by_name(content, cause):
    with pytest.raises(Refusal, match=cause):
        opened(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_experiment_file_reads_the_same_in_any_ordinary_encoding(encoding):
    text = '{\r\n "input_names": ["größe", "[[[\\""],\r\n "learning_rate": 0.5\r\n}'
    experiment = opened(decode(text.encode(encoding))).experiment
    assert (experiment.data.input_names, experiment.learning_rate) == (("größe", '[[["'), 0.5)


def test_a_link_carries_its_content_and_notices_any_cut_or_change():
    content = run_content(run_to(Experiment(), 20))
    link = "https://example.org/lab/" + fragment(content)
    assert read_link(link) == content
    for damaged in [link[:cut] for cut in range(29, len(link) - 1, 7)] + [link[:200] + link[201:]]:
        with pytest.raises(Refusal, match="damaged or was cut off"):
            read_link(damaged)


def test_a_link_from_a_newer_release_says_so():
    with pytest.raises(Refusal, match="newer release"):
        read_link("#v2.abc")


def test_a_short_link_cannot_unpack_to_something_huge():
    import base64
    import zlib

    with pytest.raises(Refusal):
        read_link("#v1." + base64.urlsafe_b64encode(zlib.compress(b" " * 30_000_000)).decode())


CLEAN = "width,größe,kind\n1.5,20,cat\n-2.25,30.5,dog\n3,4e1,cat\n0.125,50,emu\n"


def imported(content, target="kind", **options):
    table = finish(reading_table(decode(content if isinstance(content, bytes) else content.encode())))
    return finish(importing(table, table.column(target), **options))


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
WAYS_OF_SAVING = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": "\n".join(
        ",".join(f'"{c}"' for c in line.split(";")) for line in EUROPEAN.split()
    ),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "title": "Pets, as measured in 2026\n\n" + CLEAN,
    "padded title": "Pets;;\n2026;;\n" + EUROPEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "spaces": CLEAN.replace(",", " , "),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "row numbers": "\n".join(f"{n - 1 if n else ''},{line}" for n, line in enumerate(CLEAN.split())),
    "units under the header": CLEAN.replace("kind\n", "kind\ncm,cm,\n"),
    "minus sign": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
def test_a_csv_file_gives_one_result_however_it_was_saved(way):
    data = imported(WAYS_OF_SAVING[way]).data
    assert data.inputs.tolist() == [[1.5, 20], [-2.25, 30.5], [3, 40], [0.125, 50]]
    assert data.targets.tolist() == [[1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 1]]
    assert (data.input_names, data.class_names) == (("width", "größe"), ("cat", "dog", "emu"))


def test_a_file_without_a_header_keeps_its_first_row():
    assert len(imported(CLEAN.partition("\n")[2], "3").data) == 4
    assert imported("0,1,2,3\n4,5,6,7\n8,9,10,11\n", "4").data.targets.tolist() == [[3], [7], [11]]


def test_rows_with_a_missing_value_are_left_out_and_counted():
    found = imported(CLEAN + "1,,cat\nNA,2,dog\n1,2\n")
    assert (len(found.data), found.notes[0]) == (4, "3 rows with a missing value left out.")


@pytest.mark.parametrize("text", ["x,y\n−3,1\n", "°C,µ\n1,2\n", "a,b\n1,×\n", "é"])
def test_a_few_symbols_in_utf_8_are_not_taken_for_windows_text(text):
    assert decode(text.encode()) == text


def test_two_labels_become_one_output_and_numbers_can_be_labels():
    assert imported("x,y\n1,no\n2,Yes\n3,yes\n", "y").data.targets.tolist() == [[0], [1], [1]]
    assert imported("x,y\n1,7\n2,8\n3,9\n", "y", classes=True).data.kind == "classes"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("30.5", "3O.5"), "Line 3, column “größe”: “3O.5” is not a number"),
        ("a;kind\n1,250;x\n2;y\n", "Line 2, column “a”: “1,250” could mean"),
        (CLEAN.replace("1.5", "1,5"), "Line 2 has 4 cells"),
        (CLEAN.replace("kind", "kinds"), "no column “kind”. Did you mean “kinds”"),
        ("a,kind\n" + "".join(f"{n},c{n}\n" for n in range(17)), "limit is 16 classes"),
        ("a,kind\n" + "1,x\n" * 50_001, "50,000 rows"),
        ("", "two columns"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00\x00\x00\x81\x8d\x00", "not a text file"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        imported(content)


def mangled(text, draw):
    for _ in range(draw.randint(1, 4)):
        at = draw.randrange(len(text) + 1)
        text = (
            text[:at]
            + draw.choice(["", *',;"\n\t.-e0 9', "1e999", "nan", "٣", "²", "\x00"])
            + text[at + draw.randint(0, 3) :]
        )
    return text


def test_any_mangled_table_number_or_link_gives_a_result_or_a_message():
    draw, link, refused = random.Random(0), fragment({"l2": 0.5}), 0
    readers = [(imported, CLEAN), (imported, EUROPEAN), (read_number, "-1,234.5e-3"), (read_link, link)]
    for read, text in [*readers, (lambda text: read_whole(text, 0, 99), "1,000")] * 120:
        try:
            read(mangled(text, draw))
        except Refusal:
            refused += 1
    assert 100 < refused < 600


def test_a_saved_run_with_any_value_replaced_opens_and_steps_or_is_refused():
    draw, refused = random.Random(1), 0
    run = run_to(random_experiment(8), 9, KernelEngine)
    run.edit(0, 1.0)
    good = run_content(run)
    for _ in range(400):
        content = holder = copy.deepcopy(good)
        holder = holder["run"] if draw.random() < 0.5 else holder
        while True:
            key = draw.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], list | dict) and holder[key] and draw.random() < 0.7):
                break
            holder = holder[key]
        holder[key] = draw.choice(
            [None, True, -1, 0, 3, 1e308, 10**400, "", "x", [], [[]], [1], {}, {"a": 1}]
        )
        try:
            run = opened(content)
        except Refusal:
            refused += 1
        else:
            step = run.step
            finish(run.go_to(step + 2))
            assert run.step == step + 2 or run.diverged
    assert 200 < refused < 400


@pytest.mark.parametrize(
    "content",
    [
        b"\xff\xfe\x00\x00x\x00\x00\x00",  # the marks of UTF-32, both ways round, of UTF-7 and of GB 18030
        b"\x00\x00\xfe\xff\x00\x00\x00x",
        b"+/v8-x,y\n1,2\n",
        b"\x84\x31\x95\x33x,\xd6\xd0\xce\xc4\n1,2\n",
        b"x,\x93\xfa\x96\x7b\x81\x8d\n1,2\n",  # Shift JIS
        b"# coding: koi8-r\nx,\xd2\xcf\xd3\xd4\n1,2\n",
    ],
)
def test_text_in_an_encoding_that_the_page_does_not_carry_is_read_or_refused(content):
    try:
        assert decode(content)
    except Refusal as refusal:
        assert "not a text file" in str(refusal)
