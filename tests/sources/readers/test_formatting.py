"""What a person sees in a document, and its bare characters don't say."""

from email.message import EmailMessage

import pytest
from drawn_files import at, odt, page, run, slide, word

import vmao
from vmao import Settings
from vmao.sources.readers import read_file
from vmao.sources.readers.pdf import page_words


def text_of(name, content):
    passages, causes = read_file(content if isinstance(content, bytes) else content.encode(), name, Settings(ocr=False))
    assert causes == []
    return "\n".join(passage.text for passage in passages)


def ids(value):
    return value if isinstance(value, str) and value.startswith("a.") else ""


def odt_style(look):
    return f'<style:style style:name="S" style:family="text"><style:text-properties style:{look}/></style:style>'


def word_style(look):
    return (
        f'<w:style w:styleId="A"><w:rPr>{look}</w:rPr></w:style><w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    )


UP = '<w:vertAlign w:val="superscript"/>'
MARKED = [
    ("a.pdf", page(at(50, 700, "Staff reached 815") + at(152, 704, "3", 6) + at(162, 700, "in May."))),
    ("a.pdf", page("BT /F 10 Tf 50 700 Td (Staff reached 815) Tj 4 Ts (3) Tj 0 Ts ( in May.) Tj ET")),
    ("a.pdf", page(at(50, 700, "Staff reached 815") + at(155, 703, "3", 7) + at(166, 700, "in May."))),
    ("a.pdf", page(at(50, 700, "Staff reached 815\xb3 in May."))),
    (
        "a.pdf",
        page(
            "0 1 -1 0 400 0 cm BT /F 10 Tf 50 90 Td (Staff reached 815) Tj "
            "/F 6 Tf 4 Ts (3) Tj /F 10 Tf 0 Ts ( in May.) Tj ET",
            rotate=90,
        ),
    ),
    ("a.docx", word(f"<w:p>{run('Staff reached 815')}{run('3', UP)}{run(' in May.')}</w:p>")),
    (
        "a.docx",
        word(
            "<w:p>" + run("Staff reached 815") + run("3", '<w:rStyle w:val="B"/>') + run(" in May.") + "</w:p>",
            styles=word_style(UP),
        ),
    ),
    ("a.pptx", slide((1, 1, 5, 1, "Staff reached 815", ("3", {"baseline": "30000"}), " in May."))),
    ("a.html", "Staff reached 815<sup><a href='#n'>3</a></sup> in May."),
    ("a.html", "Staff reached 815<span style='position:relative;top:-3.5pt'>3</span> in May."),
    ("a.html", "<style>.n{vertical-align:super}</style>Staff reached 815<a class=n>3</a> in May."),
    ("a.md", "Staff reached 815<sup>3</sup> in May."),
    ("a.txt", "Staff reached 815³ in May."),
    ("a.rtf", r"{\rtf1 Staff reached 815{\super\fs16 3} in May.}"),
    (
        "a.odt",
        odt(
            '<text:p>Staff reached 815<text:span text:style-name="S">3</text:span> in May.</text:p>',
            odt_style('text-position="super 58%"'),
        ),
    ),
]


@pytest.mark.parametrize(("name", "content"), MARKED, ids=ids)
def test_a_footnote_mark_stays_apart_from_its_figure(name, content):
    assert text_of(name, content) == "Staff reached 815^3 in May."


def test_a_marked_figure_checks_as_itself():
    passage = text_of(*MARKED[0])
    assert [vmao.check_claim(f"Staff reached {n} in May.", passage).ok for n in (815, 8153)] == [True, False]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (at(50, 700, "Fees 815") + at(98, 704, "1,2", 6), "Fees 815^1,2"),
        (at(50, 700, "Fees 815") + at(98, 704, "1, 2", 6) + at(118, 700, "fell"), "Fees 815^1,2 fell"),
        (at(50, 700, "Fees 815") + at(98, 704, "m", 6), "Fees 815^m"),
        (at(50, 700, "On the 21") + at(104, 704, "st", 6), "On the 21st"),
        (at(50, 704, "1", 6) + at(53.6, 700, "2024 is restated."), "^1 2024 is restated."),
        (at(50, 700, "Fees 815") + at(50, 688, "3", 6), "Fees 815\n3"),
    ],
)
def test_a_pdf_tells_marks_from_other_small_type(content, text):
    assert text_of("a.pdf", page(content)) == text


def test_a_typeset_pdf_is_read_as_it_was_written():
    import typst

    source = "Staff reached 815#super[3] in May. It is #strike[not] paid, and #underline[due]."
    assert (
        text_of("a.pdf", typst.compile(source.encode())).split()
        == "Staff reached 815^3 in May. It is paid, and due.".split()
    )


def test_a_word_footnote_is_numbered_where_it_is_cited_and_where_it_stands():
    body = f'<w:p>{run("Fees were 12")}<w:r><w:rPr>{UP}</w:rPr><w:footnoteReference w:id="7"/></w:r></w:p>'
    note = f'<w:footnote w:id="7"><w:p><w:r><w:footnoteRef/></w:r>{run(" Net.")}</w:p></w:footnote>'
    assert text_of("a.docx", word(body, footnotes=note)) == "Fees were 12^1\n^1 Net."


FEE = at(50, 700, "The fee is 7258 euros.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", page(f"{FEE} 116 703 m 128 703 l S")),
        ("a.pdf", page(f"{FEE} 116 702.5 12 0.6 re f")),
        ("a.pdf", page(FEE, ["/Subtype/StrikeOut/Rect[116 697 128 709]/QuadPoints[116 709 128 709 116 697 128 697]"])),
        ("a.docx", word(f"<w:p>{run('The fee is ')}{run('72', '<w:dstrike/>')}{run('58 euros.')}</w:p>")),
        ("a.docx", word(f"<w:p>{run('The fee is ')}{run('72', '<w:vanish/>')}{run('58 euros.')}</w:p>")),
        (
            "a.docx",
            word(
                '<w:p><w:pPr><w:pStyle w:val="B"/></w:pPr>'
                + run("72")
                + run("The fee is 58 euros.", '<w:strike w:val="0"/>')
                + "</w:p>",
                styles=word_style("<w:strike/>"),
            ),
        ),
        ("a.pptx", slide((1, 1, 5, 1, "The fee is ", ("72", {"strike": "sngStrike"}), "58 euros."))),
        ("a.html", "The fee is <del>72</del><ins>58</ins> euros."),
        ("a.html", "The fee is <b style='text-decoration: underline line-through'>72</b>58 euros."),
        ("a.html", "<style>b.old, i {text-decoration:line-through}</style>The fee is <b class='x old'>72</b>58 euros."),
        ("a.md", "The fee is ~~72~~58 euros."),
        ("a.rtf", r"{\rtf1 The fee is {\strike 72}58 euros.}"),
        ("a.rtf", r"{\rtf1 The fee is \deleted 72\deleted0 58 euros.}"),
        (
            "a.odt",
            odt(
                '<text:p>The fee is <text:span text:style-name="S">72</text:span>58 euros.</text:p>',
                odt_style('text-line-through-style="solid"'),
            ),
        ),
    ],
    ids=ids,
)
def test_struck_text_is_not_in_force(name, content):
    assert text_of(name, content) == "The fee is 58 euros."


@pytest.mark.parametrize("line", ["116 698.5 m 140 698.5 l S", "10 703 m 600 703 l S", "116 709 m 140 709 l S"])
def test_an_underline_or_a_grid_line_strikes_nothing(line):
    assert text_of("a.pdf", page(f"{FEE} {line}")) == "The fee is 7258 euros."


def test_a_pages_words_are_those_of_its_text():
    field = "/Subtype/Widget/FT/Tx/T(a)/V(4,210)/Rect[200 595 300 612]"
    data = page(
        FEE + "116 703 m 128 703 l S " + at(50, 650, "Staff 815") + at(104, 654, "3", 6) + at(50, 600, "Paid"), [field]
    )
    text = text_of("a.pdf", data)
    words = [text[start:end] for start, end, *_ in page_words(data, 1).located(text)]
    assert words == ["The", "fee", "is", "58", "euros.", "Staff", "815", "Paid", "4,210"]


def test_a_forms_values_stand_by_their_labels():
    box = "/Subtype/Widget/FT/Btn/AP<</N<</Yes 5 0 R/Off 5 0 R>>>>"
    fields = [
        "/Subtype/Widget/FT/Tx/T(fee)/V(4,210)/Rect[150 695 250 712]",
        "/Subtype/Widget/FT/Tx/T(town)/V(Ludlow)/Rect[50 630 250 646]",
        "/Subtype/Widget/FT/Ch/Ff 131072/T(term)/Opt[[(1)(Monthly)][(2)(Yearly)]]/V(2)/Rect[150 595 250 612]",
        f"{box}/T(a)/V/Off/AS/Off/Rect[50 548 60 558]",
        f"{box}/T(b)/V/Yes/AS/Yes/Rect[150 548 160 558]",
        "/Subtype/Widget/FT/Tx/T(empty)/Rect[300 695 350 712]",
        "/Subtype/Widget/FT/Tx/T(unseen)/F 2/V(9)/Rect[400 695 450 712]",
        "/Subtype/Widget/FT/Sig/T(signed)/V<</Type/Sig>>/Rect[50 100 250 120]",
    ]
    labels = at(50, 700, "Fee") + at(50, 650, "Town") + at(50, 600, "Term") + at(65, 550, "Owned") + at(165, 550, "Let")
    assert text_of("a.pdf", page(labels, fields)) == "Fee 4,210\nTown Ludlow\nTerm Yearly\n☐ Owned ☒ Let"


def test_words_clause_numbers_follow_its_styles_formats_and_restarts():
    def level(depth, form, text, more=""):
        look = f'<w:numFmt w:val="{form}"/>{more}<w:lvlText w:val="{text}"/>'
        return f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/>{look}</w:lvl>'

    def item(text, depth, key=1):
        return (
            f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr></w:pPr>{run(text)}</w:p>'
        )

    levels = (
        level(0, "upperRoman", "Article %1")
        + level(1, "decimal", "%1.%2", "<w:isLgl/>")
        + level(2, "lowerLetter", "(%3)")
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    lists = (f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{restart * (n == 3)}</w:num>' for n in (1, 2, 3))
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>{"".join(lists)}'
    styles = '<w:style w:styleId="C"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    styled = f'<w:p><w:pPr><w:pStyle w:val="C"/></w:pPr>{run("Term")}</w:p>'
    body = styled + item("A", 1) + item("B", 2) + item("C", 2) + item("D", 1, 2) + item("E", 2) + item("F", 0, 0)
    text = text_of("a.docx", word(body + styled + item("G", 1) + item("H", 0, 3), numbering=numbering, styles=styles))
    assert text.split("\n\n") == [
        "Article I Term", "1.1 A", "(a) B", "(b) C", "1.2 D", "(a) E", "F", "Article II Term", "2.1 G", "Article IX H",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<ol type=a start=2><li><p>Rent<li>Tax</ol>"),
        ("a.rtf", r"{\rtf1 {\listtext b.\tab}\ls1 Rent\par{\listtext c.\tab}\ls1 Tax\par}"),
        (
            "a.odt",
            odt(
                '<text:list text:style-name="L"><text:list-item><text:p>Rent</text:p></text:list-item>'
                "<text:list-item><text:p>Tax</text:p></text:list-item></text:list>",
                '<text:list-style style:name="L"><text:list-level-style-number text:level="1" '
                'text:start-value="2" style:num-format="a" style:num-suffix="."/></text:list-style>',
            ),
        ),
    ],
    ids=ids,
)
def test_other_formats_keep_their_list_numbers(name, content):
    assert text_of(name, content) == "b. Rent\n\nc. Tax"


def test_an_equation_keeps_its_grouping():
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    power = f"<m:sSup><m:e><m:d>{part('e', '1+r')}</m:d></m:e>{part('sup', '3')}</m:sSup>"
    formula = f"<m:oMath><m:r><m:t>2</m:t></m:r><m:f>{part('num', 'A-40')}<m:den>{power}</m:den></m:f></m:oMath>"
    assert text_of("a.docx", word(f"<w:p>{run('Pay ')}{formula}</w:p>")) == "Pay 2 (A-40)/((1+r)^3)"


def test_an_rtf_equation_has_plain_signs_and_keeps_its_other_commands():
    equation = r"{\rtf1{\mmath{\*\moMath{\mr 2\u215?3\u8596?6}}}}"
    assert text_of("a.rtf", equation).replace(" ", "") == r"2×3\leftrightarrow6"


def word_box(state):
    return f"<w:r><w:fldChar><w:ffData><w:checkBox>{state}</w:checkBox></w:ffData></w:fldChar></w:r>"


def rtf_box(result):
    return rf"{{\field{{\*\fldinst FORMCHECKBOX {{\*\formfield{{\fftype1\ffres{result}}}}}}}{{\fldrslt }}}}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.docx",
            word(
                "<w:p>"
                + word_box("<w:checked/>")
                + run(" Owned ")
                + word_box('<w:default w:val="1"/><w:checked w:val="0"/>')
                + run(" Let")
                + "</w:p>"
            ),
        ),
        ("a.docx", word('<w:p><w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run(" Owned ☐ Let") + "</w:p>")),
        ("a.html", "<input type=checkbox checked>Owned <input type=radio>Let"),
        ("a.rtf", rf"{{\rtf1 {rtf_box(1)} Owned {rtf_box(0)} Let}}"),
    ],
    ids=ids,
)
def test_a_check_box_shows_its_state(name, content):
    assert text_of(name, content) == "☒ Owned ☐ Let"


def word_row(*cells, before=0):
    inside = "".join(f"<w:tc><w:p>{run(cell)}</w:p></w:tc>" for cell in cells)
    return f'<w:tr><w:trPr><w:gridBefore w:val="{before}"/></w:trPr>{inside}</w:tr>'


def odt_row(*cells):
    return (
        "<table:table-row>"
        + "".join(f"<table:table-cell><text:p>{c}</text:p></table:table-cell>" for c in cells)
        + "</table:table-row>"
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.docx",
            word(
                f"<w:tbl>{word_row('Site', 'In', 'Out')}{word_row('Hull', '', '70')}{word_row('15', before=1)}</w:tbl>"
            ),
        ),
        ("a.html", "<table><tr><td>Site<td>In<td>Out<tr><td>Hull<td><s>9</s><td>70<tr><td><td>15</table>"),
        (
            "a.odt",
            odt(
                f"<table:table>{odt_row('Site', 'In', 'Out')}"
                f"{odt_row('Hull', '', '70')}{odt_row('', '15')}</table:table>"
            ),
        ),
        (
            "a.rtf",
            r"{\rtf1\trowd\cellx900\cellx1800\cellx2700\intbl Site\cell In\cell Out\cell\row"
            r"\trowd\cellx900\cellx1800\cellx2700\intbl Hull\cell\cell 70\cell\row"
            r"\trowd\trleft900\cellx1800\cellx2700\intbl 15\cell\cell\row}",
        ),
    ],
    ids=ids,
)
def test_empty_cells_and_late_rows_keep_their_columns(name, content):
    assert text_of(name, content) == "Site | In | Out\nHull |  | 70\n | 15 | "


def test_a_word_table_inside_a_frame_keeps_its_columns():
    table = f"<w:tbl>{word_row('Site', 'In')}{word_row('', '15')}</w:tbl>"
    assert text_of("a.docx", word(f"<w:tbl><w:tr><w:tc>{table}</w:tc></w:tr></w:tbl>")) == "Site | In\n | 15"


def test_an_attached_pdf_keeps_its_columns():
    rows = (
        at(50, 700, "Site") + at(200, 700, "Paid") + at(300, 700, "Owed") + at(50, 685, "Hull") + at(194, 685, "1,250")
    )
    message = EmailMessage()
    message.add_attachment(
        page(rows + at(50, 670, "York") + at(294, 670, "3,400")), "application", "pdf", filename="a.pdf"
    )
    assert "Hull | 1,250 |\nYork | | 3,400" in text_of("a.eml", message.as_bytes())


@pytest.mark.parametrize(
    ("boxes", "order"),
    [
        ("1 0 8 1 Title; 1 1.1 3 .5 Rent; 5 1 3 .5 Buy; 1 2 3 3 Cheap; 5 2 3 2 Dear", "Title Rent Cheap Buy Dear"),
        ("1 1 3 1 Rent; 5 1 3 1 Buy; 1 2 3 1 Cheap; 5 2 3 1 Dear; 1 6 8 1 Note", "Rent Cheap Buy Dear Note"),
        ("1 0 1 1 Title; 1 1 3 1 Rent; 5 1 3 1 Buy; 1 2 3 1 Low; 5 2 3 1 High; 9 7 1 1 4", "Title Rent Low Buy High 4"),
        ("1 1 1 1 Rent; 3 1 6 1 Cheap; 1 3 1 1 Buy; 3 3 6 1 Dear", "Rent Cheap Buy Dear"),
        ("1 1 3 1 Staff; 5 1 3 1 Sites; 1 2 3 1 815; 5 2 3 1 12", "Staff 815 Sites 12"),
        ("1 1 3 1 Staff; 5 1 3 1 815; 1 2 3 1 Sites; 5 2 3 1 12", "Staff | 815 Sites | 12"),
        ("1 1 3 1 A; 5 1 3 1 B; 1 2 3 1 a; 5 2 3 1 b; 1 4 3 1 C; 5 4 3 1 D; 1 5 3 1 c; 5 5 3 1 d", "A a C c B b D d"),
        ("0 1 2 1 A; 3 1 2 1 B; 6 1 2 1 C; 0 2 2 1 a; 3 2 2 1 b; 6 2 2 1 c", "A a B b C c"),
    ],
)
def test_boxes_on_a_slide_keep_their_own_headings(boxes, order):
    placed = [(*map(float, box.split()[:4]), box.split()[4]) for box in boxes.split(";")]
    assert " ".join(text_of("a.pptx", slide(*placed)).split()) == order


def test_an_odts_comments_and_notes_stay_out_of_its_sentences():
    note = '<text:note text:id="n"><text:note-body><text:p>Net.</text:p></text:note-body></text:note>'
    body = f"<text:p>Fees were 12<office:annotation><text:p>5 more?</text:p></office:annotation>{note} euros.</text:p>"
    assert text_of("a.odt", odt(body)) == "Fees were 12^1 euros.\n^1 Net.\n5 more?"
