"""The file watcher."""

from playbench.process.file_watcher import FileWatcher


def test_a_file_that_is_away_during_its_save_counts_once_it_is_back(tmp_path):
    (book := tmp_path / "book.xlsx").write_text("old")
    patient, hasty = FileWatcher(missing_seconds=600), FileWatcher(missing_seconds=0)
    for watcher in (patient, hasty):
        watcher.watch([book])
    book.unlink()
    assert (patient.saved(), hasty.saved()) == ([], ["book.xlsx"])
    book.write_text("newer")
    assert patient.saved() == ["book.xlsx"]


def test_a_folder_changes_with_a_new_sheet_but_not_with_a_programs_lock_or_draft(tmp_path):
    watcher = FileWatcher()
    watcher.watch([tmp_path])
    for name in (".~lock.cards.csv#", "lu7665d2ll.tmp", "~$cards.csv", "cards.csv~"):
        (tmp_path / name).touch()
    assert watcher.saved() == []
    (tmp_path / "events.csv").touch()
    assert watcher.saved() == ["events.csv"]
