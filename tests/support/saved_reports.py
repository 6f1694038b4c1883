"""Reading what a report was saved as."""

import csv
import io
import re
import zipfile

import pypdfium2


def section(text, title):
    """The part of some Markdown that stands under a heading."""
    return text.partition(f"## {title}\n")[2].partition("\n## ")[0]


def csv_rows(report, tmp_path):
    return list(csv.reader(io.StringIO(report.save(tmp_path / "r.csv").read_text(encoding="utf-8-sig"))))


def everything_in(path):
    """All of a file's text, seen or hidden."""
    if path.suffix in (".docx", ".xlsx"):
        with zipfile.ZipFile(path) as archive:
            return " ".join(archive.read(name).decode(errors="replace") for name in archive.namelist())
    if path.suffix == ".pdf":
        seen = " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
        return " ".join([*seen.split(), *re.findall(r"/URI ?\(.*", path.read_bytes().decode("latin-1"))])
    return re.sub(r"base64,[\w+/=]+|sha256-[\w+/=]+", "", path.read_text(encoding="utf-8"))


def holds(new, old):
    """Whether `new` has all of `old`. It may have more keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old
