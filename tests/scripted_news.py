"""Made-up headlines, as a JSON Feed that `simulate --news` and `ingest` can read."""

import json
import random

from tests.scripted_model import CHOICES

SUBJECTS = """software security privacy data language model agent robot database hardware game science
    research health climate energy space education law music algorithm benchmark policy art
    football weather"""


def write_feed(path, count):
    chance = random.Random(0)

    def item(number):
        people, place, verb, things = (
            chance.choice(CHOICES[k]) for k in ("people", "place", "verb", "things")
        )
        first, second = chance.sample(SUBJECTS.split(), 2)
        return {
            "id": f"headline-{number}",
            "title": f"{place} {people} {verb} {things} in a {first} project",
            "content_text": f"It could matter for {second}.",
        }

    items = [item(number) for number in range(count)]
    path.write_text(
        json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "Made up", "items": items})
    )
    return path
