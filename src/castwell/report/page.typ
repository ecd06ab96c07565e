#let report = json(bytes(sys.inputs.report))
#let (ink, muted, rule) = (rgb("#1c2430"), rgb("#566070"), 0.5pt + rgb("#d5dae1"))
#let (good, bad, doubt) = (rgb("#17714b"), rgb("#b02e25"), rgb("#8a5a00"))
#let tones = (clear: good, pass: good, anomaly: bad, fail: bad, inconclusive: doubt, marginal: doubt, untested: muted)

#set text(font: "DejaVu Sans", size: 8.5pt, fill: ink)
#set par(leading: 0.6em, spacing: 1.1em)
// A long word may break anywhere, but a checksum must be copied as it is. A number stays with its unit.
#show regex("[^\s]{28,}"): word => if word.text.match(regex("^[0-9a-f]{64}$")) == none {
  word.text.clusters().join(sym.zws)
} else { word }
#show regex("[0-9.]+ (%|°[CF]|(mm?|ft|h|kN|kip|K)\\b)"): box
#show heading.where(level: 3): it => block(
  width: 100%, above: 1.5em, below: 0.7em, inset: (bottom: 4pt), stroke: (bottom: rule), sticky: true,
  text(size: 10.5pt, it.body),
)
#set page(
  paper: report.paper,
  margin: (x: 18mm, top: 18mm, bottom: 20mm),
  // A page that opens with no title says whose it is.
  header: context {
    let (before, after) = (selector.before, selector.after).map(side => query(side(heading.where(level: 1), here())))
    let opens = after.slice(0, calc.min(after.len(), 1)).map(title => title.location().position())
    if before.len() > 0 and not opens.any(at => at.page == here().page() and at.y < 25mm) {
      align(right, text(size: 7pt, fill: muted, [#before.last().body, continued]))
    }
  },
  footer: context {
    set text(size: 7pt, fill: muted)
    grid(columns: (1fr, auto), gutter: 2em, report.footer, [Page #counter(page).get().first() of #report.pages])
  },
)
#counter(page).update(report.first_page)

// Every bookmark is of one level here. They are nested when the parts are bound.
#let titled(title, subtitle, size, marked) = block(above: 2em, below: 1em, sticky: true, {
  show heading: set text(size: size)
  heading(level: 1, bookmarked: marked, title)
  if subtitle != "" { block(above: 0.7em, text(fill: muted, subtitle)) }
})
#let contents() = {
  let line((title, level, page)) = block(above: if level == 1 { 0.9em } else { 0.6em }, {
    h((level - 1) * 1.2em) + title + box(width: 1fr, inset: (x: 3pt), text(fill: muted, repeat[ .])) + str(page)
  })
  // A long list of piles stands in columns, filled downward.
  let groups = ()
  for entry in report.contents {
    if entry.at(1) == 1 or groups.len() == 0 { groups.push(()) }
    groups.last().push(entry)
  }
  for (first, ..below) in groups {
    line(first)
    if below.len() > 6 {
      let each = calc.ceil(below.len() / 3)
      for rows in below.chunks(3 * calc.min(each, 50)) {
        grid(columns: (1fr,) * 3, gutter: 1em, ..rows.chunks(calc.ceil(rows.len() / 3)).map(part => part.map(line).join()))
      }
    } else { below.map(line).join() }
  }
}
#let toned(cell) = if cell in tones {
  box(text(fill: tones.at(cell), weight: "bold", report.signs.at(cell) + sym.space.nobreak + cell))
} else if cell.starts-with("SHA-256 ") { text(size: 6.6pt, cell) } else { cell }

#let grid-of(it) = {
  set text(size: 7.8pt)
  let named = it.header.len() == 0
  let count = if named { 2 } else { it.header.len() }
  // Columns of sentences share the width that is left; with none, the last column takes it.
  let longest = range(count).map(n => calc.max(..it.rows.map(row => row.at(n, default: "").len())))
  let widths = longest.map(length => if length > 36 { calc.sqrt(length) * 1fr } else { auto })
  if widths.all(width => width == auto) {
    let fits = named or longest.zip(it.header).map(((length, name)) => calc.max(length, name.len()) + 2).sum() < 100
    // Where long headings would squeeze the last column, they all wrap.
    let least(length, name) = calc.max(length, ..name.split(" ").map(word => word.len())) + 3
    if fits { widths.last() = 1fr } else { widths = longest.zip(it.header).map(pair => least(..pair) * 1fr) }
  }
  let label(cell) = text(fill: muted, weight: "bold", cell)
  set table.cell(breakable: false)
  let short = it.rows.len() <= 8 and longest.all(length => length < 120)
  block(breakable: not short, table(
    columns: if named { (30%, 1fr) } else { widths },
    stroke: (x: none, top: none, bottom: rule),
    inset: (left: 0pt, right: 8pt, y: 3.5pt),
    ..if not named { (table.header(..it.header.map(label)),) },
    ..it.rows.map(row => (if named { label(row.first()) } else { row.first() }, ..row.slice(1).map(toned))).flatten(),
  ))
}

#if report.first_page == 1 {
  if report.firm != "" or report.logo != "" {
    grid(
      columns: (1fr, auto), align: horizon, text(size: 12pt, weight: "bold", report.firm),
      if report.logo != "" { image("/" + report.logo, width: 50mm, height: 16mm, fit: "contain") },
    )
    v(4mm)
  }
  titled(report.title, report.subtitle, 15pt, false)
}
#for (it, next) in report.blocks.zip((..report.blocks, (kind: none)).slice(1)) {
  if it.kind == "Heading" {
    heading(level: 3, bookmarked: false, it.text)
  } else if it.kind == "Text" {
    block(sticky: next.kind == "Table", par(it.text))
  } else if it.kind == "Bullets" and it.items.len() > 0 {
    list(spacing: 0.75em, tight: false, ..it.items)
  } else if it.kind == "Banner" {
    let tone = tones.at(it.verdict)
    block(width: 100%, breakable: it.reasons.len() > 6, inset: 9pt, fill: tone.lighten(92%), stroke: (left: 4pt + tone), {
      text(size: 12pt, weight: "bold", fill: tone, upper(it.verdict.first()) + it.verdict.slice(1))
      par(it.summary)
      if it.reasons.len() > 0 { list(..it.reasons) }
    })
  } else if it.kind == "Table" and it.rows.len() > 0 {
    grid-of(it)
  } else if it.kind == "Picture" {
    block(breakable: false, {
      image("/" + it.file, width: 100%, alt: it.caption)
      block(above: 0.5em, text(size: 7.5pt, fill: muted, it.caption))
    })
  } else if it.kind == "Page" {
    if not it.runs_on { pagebreak(weak: true) }
    titled(it.title, it.subtitle, (14pt, 14pt, 12.5pt, 11.5pt).at(it.level), it.level in (1, 2))
  } else if it.kind == "Contents" {
    contents()
  } else if it.kind == "Signatures" {
    let line-for(what) = block(width: 100%, above: 13mm, inset: (top: 3pt), stroke: (top: 0.5pt + ink), text(fill: muted, what))
    block(breakable: false, above: 1.5em, grid(
      columns: (1fr,) * it.signers.len(), gutter: 12mm,
      ..it.signers.map(((role, name)) => [#strong(role) #name #line-for("Signature") #line-for("Date")]),
    ))
  }
}
