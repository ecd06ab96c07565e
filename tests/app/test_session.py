"""The app's session, without a browser: a job that is handled in any order, and files that change under it."""

import asyncio
import io
import json
import shutil
import tempfile
from contextlib import redirect_stdout, suppress
from pathlib import Path, PurePath

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from castwell.app import session as following
from castwell.app.session import Session
from castwell.cli import main
from castwell.site.editing import files, uploads
from castwell.site.editing.descriptions import edit_pile, own_keys
from castwell.site.editing.new_job import EXAMPLE
from castwell.site.verdict import decisions
from tests.app.conftest import PATIENCE_S
from tests.site.test_files import drop

SCHEDULE = b"pile,diameter (mm),length (m)\nA1,900,10.5\nA2,900,12\nA3,1500,13.5\n"
ECHOES = [(EXAMPLE / f"echo/{name}.csv").read_bytes() for name in ("P101", "P105", "P102", "P106")]
CONTENTS = st.sampled_from([*ECHOES, b"ticket,slump\n7,180\n", ECHOES[1][:700], b""])
NAMES = st.sampled_from(["A1.csv", "A2.csv", "A3.csv", "PIT/A1.csv", "A2 retest.csv", "export.csv"])
PILES, ANY, UNDONE = st.sampled_from(["A1", "A2", "A3"]), st.integers(0, 20), st.booleans()


def new_job(folder):
    for name, content in zip(("schedule", "A1", "A2", "A3"), (SCHEDULE, *ECHOES), strict=False):
        (folder / f"{name}.csv").write_bytes(content)


class Handling(RuleBasedStateMachine):
    """Each step may be undone at once, as the app would have it done: with any new result withdrawn as a mistake."""

    def __init__(self):
        super().__init__()
        self.folder, self.loop = Path(tempfile.mkdtemp()), asyncio.new_event_loop()
        new_job(self.folder)
        self.dropped, self.events, self.void = {SCHEDULE, *ECHOES[:3]}, [], set()
        self.restart()

    def teardown(self):
        self.loop.close()
        shutil.rmtree(self.folder)

    def on_site(self, call=None):
        self.session.recheck()
        self.loop.run_until_complete(self.session.with_site(call))
        return self.session.site

    def verdicts(self):
        """Of the piles with no decision. A step voids one for good, and that can change the verdict."""
        return {pile.pile: pile.standing for pile in self.on_site().piles if pile.decision is None}

    def step(self, do, undo, undone):
        before = self.verdicts()
        known = {
            name: {test.readings for test in past.tests() if test.bad or test.marks}
            for name, past in self.session.site.records.items()
        }
        done = do()
        self.on_site()
        if undone:
            undo(done)
            site = self.on_site()
            for name in known:
                while new := [
                    e for e in decisions.withdrawable(site, name) if e.result and e.result.readings not in known[name]
                ]:
                    decisions.withdraw(site, name, new[0].number, by="Me", why="A mistake")
            assert self.verdicts() == before

    def readings(self):
        return [file.path for file in self.session.files if file.path.suffix == ".csv" and file.kind != "schedule"]

    def put_back(self, arrived, was_there):
        if arrived.kept:
            uploads.restore(
                self.folder, next(each for each in uploads.kept_files(self.folder) if each.copy == arrived.kept)
            )
        elif arrived.path not in was_there:
            uploads.set_aside(self.folder, arrived.path)

    @rule(name=NAMES, content=CONTENTS, undone=UNDONE)
    def drop_or_replace(self, name, content, undone):
        there = set(self.folder.rglob("*.csv"))
        self.dropped.add(content)
        self.step(lambda: drop(self.folder, name, content), lambda arrived: self.put_back(arrived, there), undone)

    @precondition(lambda self: self.session.kept)
    @rule(which=ANY, undone=UNDONE)
    def restore(self, which, undone):
        kept, there = self.session.kept[which % len(self.session.kept)], set(self.folder.rglob("*.csv"))
        self.step(lambda: uploads.restore(self.folder, kept), lambda arrived: self.put_back(arrived, there), undone)

    @precondition(readings)
    @rule(which=ANY, pile=PILES, retest=st.booleans(), undone=UNDONE)
    def assign(self, which, pile, retest, undone):
        path = self.readings()[which % len(self.readings())]
        undone = undone and self.session.job.settled.word_on(path) is None
        self.step(
            lambda: files.assign_file(self.folder, path, pile, "echo", retest),
            lambda _: files.forget_file(self.folder, path),
            undone,
        )

    @precondition(readings)
    @rule(which=ANY, undone=UNDONE)
    def leave_out(self, which, undone):
        path = self.readings()[which % len(self.readings())]
        self.step(lambda: files.leave_out(self.folder, path), lambda _: files.use_again(self.folder, path), undone)

    @precondition(lambda self: self.session.left_out)
    @rule(which=ANY, undone=UNDONE)
    def use_again(self, which, undone):
        path = self.session.left_out[which % len(self.session.left_out)]
        self.step(lambda: files.use_again(self.folder, path), lambda _: files.leave_out(self.folder, path), undone)

    @rule(pile=PILES, length=st.sampled_from(["10.5 m", "12 m", "18 m"]), undone=UNDONE)
    def edit(self, pile, length, undone):
        def give(value):
            edit_pile(self.session.job, pile, {"length": value})

        was = own_keys(self.session.job, pile).get("length")
        self.step(lambda: give(length), lambda _: give(was), undone)

    @rule(pile=PILES, choice=st.sampled_from(["accept", "reject"]))
    def decide(self, pile, choice):
        self.on_site(lambda site: decisions.decide(site, pile, choice, by="Me", comment="Seen"))
        assert self.on_site().pile(pile).decision.void is False
        self.void.discard(pile)

    @rule(forgetful=st.booleans())
    def restart(self, forgetful=False):
        if forgetful:
            (self.folder / ".castwell/castwell-cache.sqlite").unlink()
        self.session = Session(self.folder)
        self.on_site()

    @invariant()
    def no_dropped_byte_is_lost(self):
        shown = [*(file.path for file in self.session.files), *self.session.left_out]
        within_reach = [*(self.folder / path for path in shown), *(each.copy for each in self.session.kept)]
        assert self.dropped <= {path.read_bytes() for path in within_reach}

    @invariant()
    def the_record_only_grows_and_void_stays_void(self):
        events, void = (
            self.session.history().events(),
            {p.pile for p in self.session.site.piles if p.decision and p.decision.void},
        )
        assert list(events[: len(self.events)]) == self.events and self.void <= void
        recorded = {event.name for event in events if event.kind == "void"}
        self.events, self.void = list(events), void & recorded

    @invariant()
    def the_app_agrees_with_the_command(self):
        def said(pile):
            return pile["pile"], pile["verdict"], [each["code"] for each in pile["messages"]], pile["decision"]

        with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
            main(["check", str(self.folder), "--json", "--no-history"])
        shown = [pile.model_dump(mode="json") for pile in self.session.site.piles]
        assert sorted(map(said, shown)) == sorted(map(said, json.loads(printed.getvalue())))


TestHandling = Handling.TestCase
TestHandling.settings = settings(
    max_examples=6, stateful_step_count=10, deadline=None, derandomize=True, phases=[Phase.generate], database=None
)


def followed(folder, monkeypatch, story):
    """Runs ``story(session, until)`` while a session follows the folder."""
    monkeypatch.setattr(following, "LOOK_EVERY_S", 0.01)

    async def run():
        async def until(holds):
            async with asyncio.timeout(PATIENCE_S):
                while session.progress or not (session.site and holds(session.site)):
                    await asyncio.sleep(0.01)

        session = Session(folder)
        task = asyncio.create_task(session.follow())
        try:
            await story(session, until)
        except TimeoutError:
            pytest.fail(
                f"{session.progress}, {session.error}, {session.site and [p.codes for p in session.site.piles]}"
            )
        finally:
            session.stop()
            await task

    asyncio.run(run())


def test_a_file_that_another_program_holds_open_voids_nothing_and_is_read_when_it_is_free(tmp_path, monkeypatch):
    new_job(tmp_path)
    real_open, held = io.open, set()

    def as_on_windows(file, *arguments, **options):
        if isinstance(file, PurePath) and file.name in held:
            raise PermissionError(13, "The file is in use by another process")
        return real_open(file, *arguments, **options)

    async def story(session, until):
        await session.with_site(lambda site: decisions.decide(site, "A1", "accept", by="Me"))
        held.add("A1.csv")
        (tmp_path / "A1.csv").touch()
        await until(lambda site: site.pile("A1").verdict == "inconclusive")
        assert [error.code for error in session.site.refusals] == ["job.unreadable"]
        held.clear()
        await until(lambda site: site.pile("A1").verdict == "clear")
        assert session.site.pile("A1").decision.void is False

    monkeypatch.setattr(io, "open", as_on_windows)
    followed(tmp_path, monkeypatch, story)


def test_a_log_that_grows_by_half_rows_is_never_refused(tmp_path, monkeypatch):
    shutil.copy(EXAMPLE / "job.toml", tmp_path)
    (tmp_path / "schedule.csv").write_text("pile,d (mm),l (m),cast\nP101,900,10.5,2026-03-02 11:00\n")
    header, *rows = (EXAMPLE / "thermal/P101.csv").read_bytes().splitlines(keepends=True)
    whole = header + b"".join(sorted(rows, key=lambda row: row.split(b",")[2]))
    row_ends = whole.index(b"\n", len(whole) // 5)

    async def story(session, until):
        for size in (row_ends - 14, row_ends - 4, len(whole) - 9, len(whole)):
            seen = session.version
            (tmp_path / "P101.csv").write_bytes(whole[:size])
            await until(lambda site, seen=seen: session.version > seen and site.pile("P101").tested)
            await session.with_site(None)
            assert session.site.refusals == []
            assert (session.site.pile("P101").verdict == "clear") is (size > len(whole) / 2)
        assert session.site.pile("P101").superseded == ()

    followed(tmp_path, monkeypatch, story)
