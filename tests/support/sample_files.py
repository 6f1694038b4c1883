"""Small documents, made as their programs make them."""

import io
import struct


def pdf(*pages, trailer=""):
    """A PDF with the given text on each page."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for n, text in enumerate(pages):
        lines = text.replace("(", r"\(").replace(")", r"\)").splitlines()
        stream = "BT /F1 10 Tf 12 TL 30 2350 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        resources = "/MediaBox [0 0 900 2400] /Resources << /Font << /F1 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {5 + 2 * n} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}{end}".encode("latin-1")


def encrypted_pdf():
    key = f"<{'ab' * 32}>"
    return pdf("Secret", trailer=f"/Encrypt << /Filter /Standard /V 1 /R 2 /O {key} /U {key} /P -4 >> /ID [<00><00>]")


def saved(document):
    """The bytes of a python-docx or python-pptx document."""
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def scan(*rows, format="PNG"):
    """A picture of a table's rows."""
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (900, 700), "white")
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            ImageDraw.Draw(image).text((40 + 500 * across, 40 + 70 * down), cell, "black", font_size=36)
    image.save(buffer := io.BytesIO(), format)
    return buffer.getvalue()


def folder_of(folder, files):
    """Write `files`, from name to text or bytes, under `folder`."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def compound_file(streams):
    """The container of Outlook messages and encrypted Office files, with up to seven small streams."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right, child, start, size):
        head = struct.pack("<64sHBBIII", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, right, child)
        return head + bytes(36) + struct.pack("<IQ", start, size)

    def table(links):
        return struct.pack("<128I", *links, *[free] * (128 - len(links)))

    entries, links, data = [], [], b""
    for number, (name, content) in enumerate(streams.items(), 1):
        start, count = len(links), -(-len(content) // 64)
        entries.append(entry(name, 2, number + 1 if number < len(streams) else free, free, start, len(content)))
        links += [*range(start + 1, start + count), end]
        data += content.ljust(64 * count, b"\0")
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16) + struct.pack("<5H", 0x3E, 3, 0xFFFE, 9, 6) + bytes(6)
    header += struct.pack("<10I", 0, 1, 1, 0, 4096, 3, 1, end, 0, 0)
    directory = entry("Root Entry", 5, free, 1, 4, 1024) + b"".join(entries)
    sectors = (
        table([0xFFFFFFFD, 2, end, end, 5, end]),
        directory.ljust(1024, b"\0"),
        table(links),
        data.ljust(1024, b"\0"),
    )
    return header.ljust(512, b"\xff") + b"".join(sectors)
