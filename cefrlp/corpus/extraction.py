"""Books in, sentences with their neighbours out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from cefrlp import limits
from cefrlp.corpus.filters import as_context, fault, without_citations
from cefrlp.corpus.licences import licence_in
from cefrlp.corpus.passages import Passage
from cefrlp.corpus.sources import file_passages, locate, open_books
from cefrlp.corpus.splitting import split_sentences
from cefrlp.errors import CefrlpError, InputError
from cefrlp.progress import track
from cefrlp.project import Project
from cefrlp.records import Sentence, Source
from cefrlp.settings.targets import SentenceSettings
from cefrlp.store.history import log
from cefrlp.store.sentences import add_sentences


@dataclass(frozen=True, slots=True, kw_only=True)
class BookReport:
    book: str
    licence: str
    sentences: int  # before duplicates are dropped


@dataclass(frozen=True, slots=True, kw_only=True)
class ExtractReport:
    """`sentences` were added and `skipped` were not. `not_prose` counts whole paragraphs."""

    sentences: int
    skipped: dict[str, int]
    not_prose: dict[str, int]
    books: tuple[BookReport, ...]


def extract(
    project: Project,
    sources: str | Path | Iterable[str | Path],
    *,
    licence: str = "",
    credit: str = "",
) -> ExtractReport:
    """Add the sentences of catalogue books, repository folders, archives, CNXML or text files.

    `licence` and `credit` are recorded for the sources that state none of their own.
    """
    names = [sources] if isinstance(sources, str | Path) else list(sources)
    for name in names:
        locate(name)
    reader = SentenceReader(project.settings.sentences)
    found = [s for name in names for s in reader.read(name, licence=licence, credit=credit)]
    if not found:
        why = ", ".join(f"{r} ({n:,})" for r, n in (reader.skipped + reader.not_prose).items())
        where = ", ".join(map(str, names))
        raise CefrlpError(f"No usable sentence is in {where}. Left out: {why or 'nothing'}.")
    with project.writing() as db:
        if added := add_sentences(db, found):
            log(db, "extract", sources=[Path(name).name for name in names], sentences=added)
    books = Counter((s.source.book, s.source.licence) for s in found)
    return ExtractReport(
        sentences=added,
        skipped=dict((reader.skipped + Counter(duplicate=len(found) - added)).most_common()),
        not_prose=dict((+reader.not_prose).most_common()),
        books=tuple(BookReport(book=b, licence=lic, sentences=n) for (b, lic), n in books.items()),
    )


class SentenceReader:
    """Reads sources with no project, and counts what it leaves out."""

    def __init__(self, settings: SentenceSettings | None = None) -> None:
        self.settings = settings or SentenceSettings()
        self.skipped = Counter[str]()
        self.not_prose = Counter[str]()

    def read(self, name: str | Path, *, licence: str = "", credit: str = "") -> list[Sentence]:
        found: list[Sentence] = []
        read: set[Path] = set()  # the books of a bundle share modules
        with open_books(name) as books:
            for book in books:
                files = [file for file in book.files if file not in read]
                read.update(files)
                for file in track(files, book.source.title or book.source.book):
                    for passage in file_passages(file, book.source, self.not_prose):
                        source = _completed(passage.source, licence, credit)
                        found += self._sentences(replace(passage, source=source), file)
        return found

    def _sentences(self, passage: Passage, file: Path) -> Iterator[Sentence]:
        texts = [text for paragraph in passage.paragraphs for text in split_sentences(paragraph)]
        for text in texts:
            if len(text) > limits.SENTENCE_CHARACTERS:
                limit = f"the limit of {limits.SENTENCE_CHARACTERS:,} characters"
                raise InputError(file, f"the sentence {text[:40]!r}... is over {limit}; split it.")
        texts = [without_citations(text).strip() for text in texts]
        # What is only a hole or a mark is nobody's neighbour.
        texts = [text for text in texts if any(map(str.isalpha, text))]
        shown, width = [as_context(text) for text in texts], self.settings.context
        for n, text in enumerate(texts):
            if reason := fault(text, self.settings):
                self.skipped[reason] += 1
            else:
                yield Sentence(
                    text=text,
                    before=tuple(filter(None, shown[max(0, n - width) : n])),
                    after=tuple(filter(None, shown[n + 1 : n + 1 + width])),
                    source=passage.source,
                )


def _completed(source: Source, licence: str, credit: str) -> Source:
    licence = source.licence or licence_in(licence) or licence
    return replace(source, licence=licence, credit=source.credit or credit)
