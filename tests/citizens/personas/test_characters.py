"""Other products' character files, in the forms that their specifications and editors give them."""

import base64
import io
import json
import struct
import zipfile
import zlib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from citizens.personas.reading import read_personas
from runtime.refusals import Refusal

DATA = {"name": "Zoë Moth", "description": "{{char}} is shy???>>>", "first_mes": "Hello."}
CARD = json.dumps({"spec": "chara_card_v3", "data": DATA}, ensure_ascii=False).encode()
ENCODED = base64.b64encode(CARD)
REPLY = {"cue": "Lamps?", "text": "Every night.", "reply": True}


def read(document):
    return read_personas(json.dumps(document).encode())


def image(kind):
    Image.new("RGB", (2, 2)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def picture(kind, body):
    """With the chunk after the pixels, where editors put it."""
    chunk = struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    return (png := image("PNG"))[:-12] + chunk + png[-12:]


def archive(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return file.getvalue()


CHARX = archive({"assets/icon/images/main.png": b"x", "card.json": CARD})
WRAPPED = {
    "tEXt": picture(b"tEXt", b"ccv3\0" + ENCODED),
    "zTXt": picture(b"zTXt", b"chara\0\0" + zlib.compress(ENCODED)),
    "iTXt": picture(b"iTXt", b"Chara\0\0\0en\0\0" + ENCODED),
    "iTXt, compressed": picture(b"iTXt", b"ccv3\0\1\0\0\0" + zlib.compress(ENCODED)),
    "iTXt, plain JSON": picture(b"iTXt", b"chara\0\0\0\0\0" + CARD),
    "tEXt, plain JSON": picture(b"tEXt", b"chara\0" + CARD),
    "URL-safe, unpadded": picture(b"tEXt", b"chara\0" + base64.urlsafe_b64encode(CARD + b" ").rstrip(b"=")),
    "in lines": picture(b"tEXt", b"chara\0" + base64.encodebytes(CARD)),
    "over 1 MB": picture(b"zTXt", b"chara\0\0" + zlib.compress(base64.b64encode(CARD + b" " * 2**20))),
    "charx": CHARX,
    "charx behind a JPEG": image("JPEG") + CHARX,
}


@pytest.mark.parametrize("form", WRAPPED)
def test_a_card_reads_like_its_json_however_it_is_wrapped(form):
    file = read_personas(WRAPPED[form])
    assert file.personas == read_personas(CARD).personas
    assert "left out, as a seed holds only text" in file.notes[0]


REFUSED = {
    "damaged": picture(b"zTXt", b"chara\0\0junk"),
    "cut off": WRAPPED["tEXt"][:-30],
    "only a PNG picture or a .charx": image("JPEG"),
    "not an .xlsx workbook or a .charx": archive({"notes.txt": "x"}),
    "unusual compression": archive({"card.json": CARD}, zipfile.ZIP_BZIP2),
    "unpacks to more than 20 MB": archive({"card.json": b" " * (20 * 2**20 + 1)}),
    "archive is damaged": CHARX[:-30],
    "TinyTroupe fragment": b'{"type": "Fragment", "persona": {"beliefs": ["Tides turn."]}}',
    "none of these: a Wunderland config.*TinyTroupe": b'{"colour": "red", "description": {"a": 1}}',
    "none of these": b'[{"system": "metric"}]',
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(Refusal, match=cause):
        read_personas(REFUSED[cause])


@given(st.sampled_from(["zTXt", "iTXt, compressed", "charx"]), st.integers(8, 400), st.binary(max_size=4))
def test_a_damaged_card_is_read_or_refused(form, at, noise):
    with suppress(Refusal):
        assert read_personas(WRAPPED[form][:at] + noise + WRAPPED[form][at + len(noise) :]).personas


@pytest.mark.parametrize("speaker", ["{{char}}", "<BOT>", "Zoë Moth", "Zoë", "**Zoë**", "MOTH"])
def test_a_card_knows_its_own_turns(speaker):
    line = f"{speaker}: Every night."
    [persona] = read(DATA | {"mes_example": f"<START>\nYou: Lamps?\n{line}"}).personas
    assert (persona.details["examples"][0], persona.notes) == (REPLY, [])


def test_what_a_card_loses_is_noted():
    dialogue = "At dusk.\n{{char}}: It is {{time}}.<START>{{user}}: Anyone?"
    file = read(
        {"spec": "chara_card_v2", "data": DATA | {"mes_example": dialogue, "character_book": {"a": 1}}}
    )
    above, macros, silent = file.personas[0].notes
    assert "nobody says it" in above and "Macros" in macros and "1 of its 2 example conversations" in silent
    assert file.notes == ["Not used, as a seed has no place for them: data.character_book."]


def test_a_pygmalion_character_reads_like_the_same_card():
    card = DATA | {"scenario": "A lamp shop.", "mes_example": "You: Lamps?\nZoë Moth: Every night."}
    names = ("char_name", "char_persona", "char_greeting", "world_scenario", "example_dialogue")
    character = dict(zip(names, card.values(), strict=True))
    for document, kind in [(character, "pygmalion"), (character | card, "chara_card_v1")]:
        file = read(document)
        assert (file.format, file.personas[0].name, file.notes) == (kind, "Zoë Moth", [])
        assert file.personas[0].details == read(card).personas[0].details


def eliza(*conversations):
    return read({"name": "Ada Quill", "username": "tidebot", "messageExamples": conversations}).personas[0]


def said(speaker, field="user"):
    return [
        {field: who, "content": {"text": text}}
        for who, text in [("{{user1}}", "Lamps?"), (speaker, "Every night.")]
    ]


@pytest.mark.parametrize(
    "speaker", ["Ada Quill", "Ada", "ada_quill", "@TideBot", "{{agentName}}", "assistant"]
)
def test_an_eliza_character_speaks_under_any_of_its_names(speaker):
    forms = [[said(speaker)], [{"examples": said(speaker, "name")}], said(speaker, "role")]
    for persona in (eliza(*form) for form in forms):
        assert (persona.details["examples"], persona.notes) == ([REPLY], [])


def test_the_only_named_speaker_is_the_character_and_anyone_else_is_noted():
    assert eliza(said("Addy")).details["examples"] == [REPLY] and "Addy" in eliza(said("Addy")).notes[0]
    [note] = eliza(said("Ada"), said("Bob Quill")).notes
    assert "1 of its 2 example conversations was left out" in note and "Bob Quill" in note


def test_a_tinytroupe_agent_is_read():
    agent = {
        "name": "Ada Quill",
        "age": 41,
        "occupation": {"title": "Pilot", "organization": "The harbour", "description": "You guide ships."},
        "personality": {"traits": ["Calm"], "big_five": {"openness": "High. Curious.", "neuroticism": "Low"}},
        "preferences": {"interests": ["Tides and maps.", "Birds, especially terns."]},
        "behaviors": {"routines": {"morning": ["Reads the gauge."]}},
        "api_key": "hunter2",
    }
    file = read({"type": "TinyPerson", "persona": agent, "episodic_memory": {"a": 1}})
    [persona] = file.personas
    assert (file.format, persona.name) == ("tinytroupe", "Ada Quill")
    assert persona.details["bio"] == "Pilot, The harbour. Age: 41."
    assert (
        persona.details["prompt"]
        == "Personality: Calm.\n\nWork: You guide ships.\n\nBehaviors: Reads the gauge."
    )
    assert persona.settings["topics"] == ["Tides", "maps", "Birds", "terns"]
    assert (persona.estimates["openness"], persona.estimates["emotionality"]) == (0.75, 0.25)
    assert "persona.api_key" in file.notes[0] and "episodic_memory" in file.notes[1]
    assert "hunter2" not in repr(file)


def test_fields_beside_the_list_and_fields_given_twice_are_noted():
    file = read({"team": "Crew", "token": "hunter2", "agents": [{"name": "Ada", "Bio": "Old", "bio": "New"}]})
    assert file.notes == [
        "Secrets were dropped: token.",
        "Not used, as a seed has no place for them: Bio, team.",
    ]
