"""Write guessed links into entity files. A guess that nobody has changed may be made anew."""

import json
from collections.abc import Mapping

from pii_assets.atomic import write_atomically
from pii_assets.discovery.entity_text import links_as_text, with_links
from pii_assets.discovery.link_guesses import Guess
from pii_assets.modelling.generate import GENERATED
from pii_assets.project.folder import Project
from pii_assets.schema.entity import EntitySchema


class LinkFiles:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._memory = project.state / "drafted-links"
        self._guessed = json.loads(self._memory.read_text()) if self._memory.exists() else {}

    def is_undecided(self, entity: EntitySchema) -> bool:
        file = self._project.file_of(entity.entity_name)
        if file and file.parent.name == GENERATED:
            return False
        links = entity.belongs_to
        return links is None or links_as_text(links) == self._guessed.get(entity.entity_name)

    def write(self, guesses: Mapping[str, Guess]) -> None:
        for name, guess in guesses.items():
            if file := self._project.file_of(name):
                text = with_links(
                    file.read_bytes().decode("utf-8-sig"), guess.belongs_to, guess.why
                )
                write_atomically(file, text.encode())
                self._guessed[name] = links_as_text(guess.belongs_to)
                self._memory.write_text(json.dumps(self._guessed))
