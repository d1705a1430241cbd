"""The reader's notes as data, and as the sentences that `Table.notes` holds."""

from dtree_core.text.notes import warnings_among
from tests.core.io.read.reader import noted, read


def test_columns_share_a_note_only_where_its_values_agree():
    table = read("a;b;c\n1,5;2,5;3,5\n?;?;NA\n")
    assert [(note.code, note.values.get("columns")) for note in table.reading_notes] == [
        ("separator_guessed", None),
        ("markers_read_as_blank", ("a", "b")),
        ("decimal_comma", ("a", "b", "c")),
        ("markers_read_as_blank", ("c",)),
    ]
    assert table.reading_notes[0].values == {"separator": ";"}
    assert table.reading_notes[1].values["markers"] == ("?",)
    assert table.notes == tuple(map(str, table.reading_notes))


def test_a_users_text_cannot_turn_a_note_into_a_warning():
    notes = read("If that is wrong,became blank\n1,?\n?,2\n3,4\n").reading_notes
    assert (list(noted(notes)), warnings_among(notes)) == (["markers_read_as_blank"], [])


def test_a_note_counts_the_values_that_it_does_not_keep():
    table = read("x,y\n" + "".join(f"t{i},1\n" for i in range(2000)), kinds={"x": "numeric"})
    (note,) = warnings_among(table.reading_notes)
    assert note.values["examples"] == ("t0", "t1", "t2")
    assert note.values["n_values"] == 2000
