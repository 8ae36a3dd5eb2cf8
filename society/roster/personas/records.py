"""Imports, as the APIs show them."""

from pydantic import Field

from runtime.records import Record


class ImportedPersona(Record):
    name: str
    is_new: bool = Field(description="False if its owner already had it; then this describes what they have.")
    differs: bool = Field(
        description="Its owner has one of its name or id, with another bio, prompt or traits."
    )
    seed_id: str | None = Field(description="Null in a dry run, if it will be given a new one.")
    handle: str | None = Field(description="Null for a seed that is not a citizen.")
    bio: str
    traits: dict[str, float]
    estimated: list[str] = Field(description="The traits that the file lacked.")
    topics: list[str]
    voice_examples: int
    notes: list[str] = Field(description="What was cut, changed or switched off.")


class PersonaImport(Record):
    format: str
    dry_run: bool
    scale: str = Field(description="That of the scores whose own the file does not state.")
    new: int
    existing: int
    notes: list[str]
    personas: list[ImportedPersona]


class SeedOrigin(Record):
    format: str | None = Field(description="Null if the seed was not imported.")
    estimated: list[str] = Field(description="Estimated traits that its owner has not changed since.")
