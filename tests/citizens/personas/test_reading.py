import base64
import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from citizens.personality import DEFAULT_TRAITS
from citizens.personas import delimited
from citizens.personas.reading import read_personas
from citizens.personas.refusals import MAX_BYTES
from citizens.personas.scales import scale_of, traits_of
from runtime.refusals import Refusal

ROWS = [["name", "honesty", "openness"], ["Ada", 0.25, 0.9], ["Zoë", 1, 0.5]]
READ = [("Ada", 0.25, 0.9), ("Zoë", 1, 0.5)]
CARD = {
    "spec": "chara_card_v3",
    "data": {
        "name": "Moth",
        "description": "{{char}} is shy and curious.",
        "mes_example": "<START>\n{{user}}: Lamps?\n{{char}}: Every night.",
        "assets": [{"uri": "file:///somewhere/face.png"}],
    },
}


def read(data):
    personas = read_personas(data if isinstance(data, bytes) else data.encode()).personas
    scale = scale_of(personas)
    traits = [traits_of(persona, scale) for persona in personas]
    return [(p.name, t["honesty_humility"], t["openness"]) for p, t in zip(personas, traits, strict=True)]


def picture(**texts):
    info, file = PngImagePlugin.PngInfo(), io.BytesIO()
    for keyword, card in texts.items():
        info.add_text(keyword, base64.b64encode(json.dumps(card).encode()).decode())
    Image.new("RGB", (2, 2)).save(file, "PNG", pnginfo=info)
    return file.getvalue()


def test_every_sample_gives_its_expected_result(samples, subtests):
    folder = samples / "personas"
    for name, facts in json.loads((folder / "expected.json").read_bytes()).items():
        with subtests.test(name):
            file = read_personas((folder / name).read_bytes())
            first = file.personas[0]
            assert (file.format, len(file.personas), first.name) == (
                facts["format"],
                facts["count"],
                facts["first_name"],
            )
            assert first.username == facts.get("first_username", first.username)
            if "traits" in facts:
                assert traits_of(first, scale_of(file.personas)) == facts["traits"]
            assert len(first.estimates) == (0 if "traits" in facts else 6)


@pytest.mark.parametrize(
    "text",
    [
        "name,honesty,openness\nAda,0.25,0.9\nZoë,1,0.5",
        "\ufeffNAME;Honesty-Humility;Openness\r\nAda;0,25;0,9\r\n;;\r\nZoë;1;0,5\r\n",
        "Our team\n\nName\tHonesty\tOpenness\rAda\t25\t90\rZoë\t100\t50\rAverage\t62.5\t70",
        "name, honesty, openness\nAda, 25%, 90%\nZoë, 100%, 50%",
        "name,honesty,openness\nAda,2,4.6\nZoë,5,3",
        "name,Honesty (1-7),Openness (0-10)\nAda,2.5,9\nZoë,7,5",
        "name,honesty,openness\n----,---,---\nAda,0.25,0.9\nZoë,1,0.5",
        "| **Name** | Honesty | Openness |\n|:--|--:|:-:|\n| Ada | 0.25 | 0.9 |\n| Zoë | 1 | 0.5 |\n",
        " name | honesty | openness\n------+-----+----\n Ada | 0.25 | 0.9\n Zoë | 1 | 0.5",
        "+--+\n| name | honesty | openness |\n+==+\n| Ada | 0.25 | 0.9 |\n| Zoë | 1 | 0.5 |\n+--+",
        "name,honesty,openness\n\x1b[1;32mAda\x1b[0m,0.25,0.9\nZoë\0,1,0.5",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert read(text) == READ


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["name\tbio\r\nZoë\t“Ça va” – 5 €", '{"name": "Zoë", "bio": "“Ça va” – 5 €"}']
)
def test_a_file_reads_the_same_in_any_usual_encoding_and_a_guess_is_noted(text, encoding):
    file = read_personas(text.encode(encoding))
    assert [(each.name, each.details["bio"]) for each in file.personas] == [("Zoë", "“Ça va” – 5 €")]
    assert ("Western European" in str(file.notes)) == (encoding == "cp1252")


def test_a_markdown_table_is_read_out_of_the_page_around_it():
    head = "| **Name** | Bio |\n|:--|--|\n"
    text = f"{head}| **Ada** | Dry. |\n\nCosts:\n\n| Tea | 2 |\n\n{head}| Bo | Wet. |\n\nThat is all."
    read = read_personas(text.encode())
    assert [persona.name for persona in read.personas] == ["Ada", "Bo"]
    assert read.notes == ["Rows 5, 7 and 13 were left out, for standing below the table."]


def test_a_markdown_cell_keeps_its_quotes_bars_and_line_breaks():
    [persona] = read_personas(b'|name|bio|\n|-|-|\n|Ada|"Ebb \\| flow<br>6 ft|').personas
    assert persona.details["bio"] == '"Ebb | flow\n6 ft'


@pytest.mark.parametrize("as_workbook", [False, True])
def test_whatever_a_table_loses_is_noted(as_workbook):
    rows = [
        ["Our team"],
        ["name", "", "example", "example", "shoe"],
        ["Ada", "x", "One.", "Two.", "9"],
        ["Total", ""],
    ]
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    file = read_personas(saved.getvalue() if as_workbook else "\n".join(map(",".join, rows)).encode())
    assert file.personas[0].details["examples"] == ["One.", "Two."]
    assert file.notes == [
        "Row 1 was left out, for standing above the header.",
        "Row 4 was left out, as a summary of the others.",
        "Column 2 was left out, for having no name.",
        "Not used, as a seed has no place for them: shoe.",
    ]


def test_a_short_row_of_a_wide_table_holds_only_its_own_cells():
    text = ",".join(["name", *(f"c{n}" for n in range(2_000))]) + "\nAda,1"
    assert [entry.keys() for entry in delimited.entries(text, [])] == [["name", "c0"]]


def test_a_workbook_reads_like_its_csv():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["Our team"], [], *ROWS]:
        book.active.append(row)
    book.save(file)
    assert read(file.getvalue()) == READ


@given(
    st.lists(
        st.tuples(st.from_regex(r'X[a-z,;"é ]{0,8}x', fullmatch=True), *[st.floats(0, 1)] * 2), min_size=1
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
)
def test_any_table_that_a_spreadsheet_writes_comes_back_whole(rows, separator, point):
    rows, file = [(name, round(h, 4), round(o, 4)) for name, h, o in rows], io.StringIO()
    cells = [[name, *(str(score).replace(".", point) for score in scores)] for name, *scores in rows]
    csv.writer(file, delimiter=separator).writerows([ROWS[0], *cells])
    assert read(file.getvalue()) == [(" ".join(name.split()), *scores) for name, *scores in rows]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("name,openness\nAda,0.5\nEve,high", "Row 3, openness: give a number"),
        ("name,openness\nAda,0.5\n,0.5", "Row 3, name: this is missing"),
        ("name,openness\nAda,0.5\nEve,80", "Row 3, openness: 80 leaves the scale .* in doubt"),
        ("name,openness\nAda,6\nEve,7", "in doubt"),
        ("name,openness\nAda,-1", "on none of"),
        ("name,openness\nAda,0,5", "Row 2: it has 3 cells"),
        ('name,bio\nAda,"Never closed\nEve,x', "Row 2: a quote"),
        (
            '[{"name": "Ada"}, {"name": "Eve", "hexacoTraits": {"honesty": NaN}}]',
            "Persona 2, hexacoTraits.honesty",
        ),
        ('{"name": "Ada",}', "line 1.*comma"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ("colour,size\nred,2", "no column called “name”"),
        ("", "empty"),
        ("name\nМария".encode("cp1251"), "not UTF-8, and line 2"),
        ("name\n山田".encode("cp932"), "not UTF-8, and line 2"),
        ("name\nZoë\n".encode() + b"Ren\xe9", "not UTF-8, and line 2"),
        pytest.param(picture(), "no character card", id="picture"),
        pytest.param("name\n" + "Ada\n" * 10_001, "more than 10,000", id="many"),
        pytest.param(b" " * (MAX_BYTES + 1), "larger than 20 MB", id="large"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        read(data)


def test_a_card_in_a_picture_reads_like_its_json_and_the_newer_one_wins():
    older = {"spec": "chara_card_v2", "data": {"name": "Old"}}
    [persona] = read_personas(picture(chara=older, ccv3=CARD)).personas
    assert [persona] == read_personas(json.dumps(CARD).encode()).personas
    assert persona.details["bio"] == "Moth is shy and curious." and "somewhere" not in repr(persona)
    assert persona.details["examples"] == [{"cue": "Lamps?", "text": "Every night.", "reply": True}]
    assert persona.estimates["extraversion"] < DEFAULT_TRAITS.extraversion
    assert persona.estimates["openness"] > DEFAULT_TRAITS.openness


def test_secrets_are_dropped_and_paths_are_not_followed(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("buried treasure")
    character = {
        "name": "Ada",
        "bio": [f"My key is sk-{'a1' * 15}."],
        "postExamples": ["Tides turn."],
        "knowledge": [{"path": str(notes)}],
        "settings": {"secrets": {"DISCORD_TOKEN": "hunter2"}},
    }
    file = read_personas(json.dumps(character).encode())
    assert not any(secret in repr(file) for secret in ("a1a1", "hunter2", "treasure"))
    assert "Secrets were dropped: settings.secrets." in file.notes
    assert file.personas[0].details["examples"][0]["text"] == "Tides turn."
