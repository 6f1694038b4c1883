// Renders the outline that pdf.py passes in. Its strings are only ever shown, and never evaluated.
#let outline = json(bytes(sys.inputs.outline))
#let (quiet, rule, accent, judged) = (rgb("#5a6372"), rgb("#d5d9e0"), rgb("#1d5fa8"), rgb("#5b3f96"))
#let japanese = ("Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "Meiryo")
#let sans = ("Liberation Sans", "Arial", "Helvetica", "Libertinus Serif") + japanese

#set document(title: outline.title, keywords: outline.keyword)
#set page(paper: "a4", margin: (x: 22mm, y: 20mm), footer: context align(right, text(8pt, quiet, counter(page).display("1 / 1", both: true))))
#set text(10pt, rgb("#1b2028"), font: sans, lang: outline.language)
#set par(leading: .66em, spacing: 1.1em)
#set list(spacing: .85em)
#show heading.where(level: 1): set text(21pt, font: ("Libertinus Serif",) + japanese)
#show heading.where(level: 2): set text(15pt, font: ("Libertinus Serif",) + japanese)
#show heading.where(level: 2): set block(above: 1.5em, below: .8em)
#show heading.where(level: 1): set block(below: .8em)
#show heading.where(level: 3): set text(10.5pt)

#let pill(body, ink, wash) = box(fill: wash, radius: 5pt, inset: (x: 4pt), outset: (y: 2.5pt), text(7.5pt, ink, weight: "bold", body))
#let styles = (
  plain: body => body,
  strong: strong,
  quiet: text.with(fill: quiet),
  judgement: body => text(judged, emph(body)),
  tag: body => pill(body, judged, rgb("#f0ebfa")),
  passed: body => pill("✓ " + body, rgb("#17683f"), rgb("#e1f4e9")),
  open: body => pill("○ " + body, rgb("#7d5200"), rgb("#fdf0d2")),
  failed: body => pill("✗ " + body, rgb("#a8261b"), rgb("#fde8e5")),
  empty: body => text(quiet, emph(body)),
  remark: body => text(.85em, quiet, "(" + body + ")"),
  signed: body => text(.85em, accent, "(" + body + ")"),
  corrected: body => text(accent, strong("(" + body + ")")),
  citation: body => sym.wj + h(1.5pt) + sym.wj + text(7.5pt, accent, baseline: -1.5pt, "[" + body + "]"),
  "break": body => linebreak(),
)

#let spans(line) = for span in line {
  let body = styles.at(span.style)(span.text.replace(regex("\s+"), " "))
  if span.notes != () { link(label("note-" + str(span.notes.first())), body) }
  else if span.link != none and span.link.len() < 8000 { link(span.link, text(accent, body)) }
  else { body }
}

#let exhibit(body) = block(width: 100%, fill: rgb("#f6f7f9"), inset: 6pt, radius: 3pt, above: .6em, body)

#let picture(svg) = layout(space => {
  let drawn = image(bytes(svg), format: "svg")
  let size = measure(drawn)
  image(bytes(svg), format: "svg", width: size.width * calc.min(.85, space.width / size.width, 200mm / size.height))
})

#let tabulated(it) = {
  if it.title != "" { block(sticky: true, above: 1.5em, below: .7em, strong(it.title)) }
  if it.drawn != none { picture(it.drawn) }
  set text(if it.browsable or it.columns.len() > 5 { 8pt } else { 9pt })
  // A long file's name would run into the next column.
  show regex("\S{24,}"): name => name.text.split("_").map(part => [#part]).join([\_#h(0pt)])
  table(
    columns: it.shares.map(share => share * 1fr),
    align: (x, y) => (if x in it.numeric { right } else { left }) + (if y == 0 { bottom } else { top }),
    stroke: (x, y) => (bottom: .5pt + if y == 0 { quiet } else { rule }),
    inset: (x, y) => (y: 5pt, left: if x == 0 { 0pt } else { 12pt }),
    table.header(..it.columns.map(name => text(.9em, quiet, strong(name)))),
    ..it.rows.map(row => row.map(cell => [#spans(cell)])).flatten(),
  )
}

#let blocks(all) = for it in all {
  if it.type == "Heading" {
    heading(level: it.level, it.text)
  } else if it.type == "Paragraph" and it.role == "quote" {
    exhibit(spans(it.line))
  } else if it.type == "Paragraph" {
    par(text((answer: 1.25em, lead: 1.1em, body: 1em, about: .9em).at(it.role), [#spans(it.line)]))
  } else if it.type == "Bullets" {
    list(..it.items.map(item => [#spans(item)]))
  } else if it.type == "OutlineTable" {
    tabulated(it)
  } else if it.type == "Sides" {
    block(sticky: true, spans(it.line))
    let cells = it.sides.map(side => [#spans(side)])
    if cells != () { grid(columns: (1fr,) * calc.min(2, cells.len()), gutter: 6pt, inset: 6pt, fill: white, stroke: .5pt + rule, ..cells) }
  } else if it.type == "Code" {
    exhibit(raw(it.text))
  } else if it.type == "Group" {
    block(width: 100%, above: 1.5em, fill: rgb("#fffaf0"), stroke: (left: 2pt + rgb("#d0901f")), inset: 10pt, {
      show heading.where(level: 2): set text(11pt, rgb("#7d5200"), font: sans)
      set text(9pt)
      heading(level: 2, it.title)
      blocks(it.blocks)
    })
  } else if it.type == "SourceNote" {
    set text(8.5pt)
    // A note stays on one page, unless it is so long that it might not fit.
    block(width: 100%, breakable: json.encode(it, pretty: false).len() > 3500, stroke: (top: .5pt + rule), inset: (top: 7pt, left: 22pt), {
      block(sticky: true)[#place(dx: -22pt, text(accent, strong("[" + str(it.number) + "]")))#text(9.5pt, spans(it.line))#label("note-" + str(it.number))]
      blocks(it.blocks)
    })
  }
}

#blocks(outline.blocks)
