"""Where feedback sends a student to read."""

from fwdcourse import book

PAGE = "chapters/reference/troubleshooting.html"


def test_a_link_prefers_the_published_book_then_a_copy_at_hand(tmp_path, monkeypatch):
    monkeypatch.setattr(book, "_LOCAL_COPIES", (tmp_path / "missing", tmp_path))
    monkeypatch.setenv("FWDCOURSE_BOOK_URL", "")
    assert book.link("nan") == f"{PAGE}#nan"

    (tmp_path / PAGE).parent.mkdir(parents=True)
    (tmp_path / PAGE).touch()
    assert book.link("nan") == f"{(tmp_path / PAGE).as_uri()}#nan"
    assert book.published_link("nan") == f"{PAGE}#nan"

    monkeypatch.setenv("FWDCOURSE_BOOK_URL", "https://example.org/book/")
    assert book.link("nan") == f"https://example.org/book/{PAGE}#nan"
