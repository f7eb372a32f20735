"""The versions that a wrapper goes through in the editor. None is ever changed, so any can be gone back to."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import msgspec

from scrapy_gi.crawl.sampling.sample_profile import SampleProfile
from scrapy_gi.errors import GIError
from scrapy_gi.fields.field import FieldType
from scrapy_gi.tools.cli.checking import profiled
from scrapy_gi.tools.cli.describe import fields_and_parts, label_of
from scrapy_gi.tools.cli.inputs import CommandInputs
from scrapy_gi.tools.cli.terminal import note
from scrapy_gi.tools.editor import corrections
from scrapy_gi.tools.editor.destination import StoreDestination, open_wrapper
from scrapy_gi.tools.editor.picking import with_unread_keys, with_value
from scrapy_gi.tools.report.view import view_of
from scrapy_gi.wrapper.continuity import dropped_fields, remember
from scrapy_gi.wrapper.redaction import redacted
from scrapy_gi.wrapper.wrapper import Wrapper


class Action(msgspec.Struct):
    """What the user asks of a version. Fields, dropped fields and other lists are given by their place in its view."""

    do: Literal["show", "rename", "retype", "drop", "move", "restore", "pick", "preview", "choose", "save"]
    #: With none, the version last shown.
    version: int | None = None
    index: int = 0
    target: int = 0
    name: str = ""
    type: FieldType = "text"
    page: int = 0
    is_link: bool = False


@dataclass(frozen=True)
class EditedWrapper:
    wrapper: Wrapper
    parent: int | None = None
    #: Whether it is of another list, which the user has not chosen yet.
    is_preview: bool = False


class Versions:
    def __init__(self, job: CommandInputs) -> None:
        self._job = job
        wrapper, self.destination = open_wrapper(job)
        self._versions = [EditedWrapper(remember(job.with_tried_lists(wrapper)))]
        self._shown = 0
        is_stored = job.saved or "revision" in wrapper.notes
        self._saved = 0 if is_stored and not (job.arguments.output or job.has_hints) else None
        self._first_ids = self._ids(wrapper)

    @property
    def has_unsaved_changes(self) -> bool:
        return self._shown != (self._saved or 0)

    def perform(self, action: Action) -> Any:
        """The view after the action. Raises GIError if the action can't be done, and then nothing has changed."""
        number = self._shown if action.version is None else action.version
        wrapper = self._versions[number].wrapper
        if action.do == "save":
            self._save(wrapper)
            self._versions[number], self._saved = replace(self._versions[number], is_preview=False), number
        elif action.do == "choose":
            self._versions[number] = replace(self._versions[number], is_preview=False)
        elif action.do != "show":
            self._versions.append(EditedWrapper(self._changed(wrapper, action), number, action.do == "preview"))
            number = len(self._versions) - 1
        view, self._shown = self._view(number), number
        return view

    def _changed(self, wrapper: Wrapper, action: Action) -> Wrapper:
        if action.do == "preview":
            return self._other_list(wrapper, wrapper.alternatives[action.index].scope)
        if action.do == "pick":
            return with_value(wrapper, self._job.sample, action.page, action.index, is_link=action.is_link)
        if action.do == "restore":
            return corrections.with_field(wrapper, *dropped_fields(wrapper)[action.index])
        fields = fields_and_parts(wrapper.fields)
        group, field = fields[action.index]
        if action.do == "rename":
            return corrections.renamed(wrapper, group, field, action.name)
        if action.do == "retype":
            return corrections.retyped(wrapper, group, field, action.type)
        if action.do == "move":
            return corrections.moved(wrapper, group, field, fields[action.target][1])
        return corrections.without(wrapper, group, field)

    def _other_list(self, current: Wrapper, scope: str) -> Wrapper:
        """A list that the user has worked on before comes back as they left it."""
        learned = self._job.learn_list(scope)
        texts = self._job.texts_of(learned)
        earlier = {_list_of(each.wrapper): each.wrapper for each in self._versions}.values()
        if same := next((each for each in earlier if self._job.texts_of(each) == texts), None):
            return same
        return self._job.with_tried_lists(replace(learned, alternatives=learned.alternatives or current.alternatives))

    def _save(self, wrapper: Wrapper) -> None:
        if not self._ids(wrapper):
            raise GIError("The wrapper finds no records on these pages, so it isn't saved.")
        has_profile = SampleProfile.of(wrapper) != SampleProfile() and not self._job.has_hints
        self.destination.save(wrapper if has_profile else profiled(wrapper, self._job.sample))
        note(f"Saved to {self.destination}")

    def _ids(self, wrapper: Wrapper) -> list[str]:
        return [record["record_id"] for page in self._job.sample for record in wrapper.extract(page)]

    def _view(self, number: int) -> Any:
        version, sample = self._versions[number], self._job.sample
        wrapper = version.wrapper
        readings = list(map(with_unread_keys(wrapper, sample).read, sample))
        ids = [record["record_id"] for reading in readings for record in reading.records]
        is_first_list = _list_of(wrapper) == _list_of(self._versions[0].wrapper)
        return view_of(sample, readings) | {
            "version": number,
            "parent": version.parent,
            "isPreview": version.is_preview,
            "isSaved": number == self._saved,
            "changesIds": is_first_list and ids != self._first_ids,
            "destination": redacted(str(self.destination)),
            "isInStore": isinstance(self.destination, StoreDestination),
            "types": [corrections.types_for(field) for _, field in fields_and_parts(wrapper.fields)],
            "dropped": [label_of(*pair) for pair in dropped_fields(wrapper)],
        }


def _list_of(wrapper: Wrapper) -> tuple[str, str, str]:
    """Where its records are. Corrections to the fields don't change that."""
    return wrapper.plan.anchor, wrapper.plan.scope, wrapper.data.records if wrapper.data else ""
