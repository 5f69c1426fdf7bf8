package remedy

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"copyinto/executor/doctor/reading"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// mostListed bounds the records, or the values, that a test names one by one.
const mostListed = 20

func (w *writer) textOrEmpty(field string) string { return "COALESCE(" + field + ", '')" }

// asideTests pass the records that are data. They leave to the options what those already skip.
func (w *writer) asideTests(src source) (tests []string) {
	r, asides := w.Found, &w.Census.Asides
	if !r.IsDelimited() {
		return nil
	}
	add := func(test string) {
		if !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	stopsEarly := w.chose(Bottom) && asides[reading.Blank].Count+asides[reading.Footer].Count <= w.Census.Trailing
	if asides[reading.Blank].Count > 0 && !stopsEarly || w.script.Form == Split && w.readsWholeFile() {
		add(w.blankTest(src))
	}
	var records []string
	hasNoLines := !w.isTSQL() && r.End != "" && !strings.ContainsAny(r.End, "\r\n") // and SKIP_HEADER counts lines
	if asides[reading.Repeated].Count > 0 || hasNoLines || w.script.Form == Split && w.readsWholeFile() {
		records = r.Top
	}
	if !w.chose(Bottom) {
		records = slices.Concat(records, r.Footers)
	}
	for _, example := range asides[reading.Rule].Examples {
		records = append(records, example.Raw)
	}
	for _, raw := range records {
		add(w.unlike(src, raw))
	}
	if asides[reading.Repeated].Count > 0 && r.Marked {
		add(w.unlike(src, "\uFEFF"+r.Top[0]))
	}
	for _, mark := range reading.CommentMarks {
		hasMark := func(e reading.Example) bool { return strings.HasPrefix(e.Raw, mark) }
		if slices.ContainsFunc(asides[reading.Comment].Examples, hasMark) {
			add(w.uncommented(src, mark))
		}
	}
	return tests
}

// joined is the text of some fields, without spaces around it. It is never NULL.
func (w *writer) joined(fields []string) string {
	if len(fields) == 1 {
		return "TRIM(" + w.textOrEmpty(fields[0]) + ")"
	}
	texts := slices.Clone(fields)
	for i, field := range fields {
		if !w.isTSQL() { // whose CONCAT takes NULL for ''
			texts[i] = w.textOrEmpty(field)
		}
	}
	return "TRIM(CONCAT(" + strings.Join(texts, ", ") + "))"
}

func (w *writer) blankTest(src source) string {
	blanks := []string{"''"}
	for _, example := range w.Census.Asides[reading.Blank].Examples {
		var joined string
		for _, f := range w.Found.Split(example.Raw) {
			joined += f.Text
		}
		if text := w.literal(strings.Trim(joined, " ")); !slices.Contains(blanks, text) {
			blanks = append(blanks, text)
		}
	}
	all := w.joined(src.fields[:min(len(src.fields), w.Found.Width)])
	if len(blanks) == 1 {
		return all + " <> ''"
	}
	return all + " NOT IN (" + strings.Join(blanks, ", ") + ")"
}

var figures = regexp.MustCompile(`\d[\d.,]*`)

// unlike passes the records that do not look like this one: its first words, whose figures may differ as counts do,
// then its next words if it has any, and its empty fields.
func (w *writer) unlike(src source, raw string) string {
	fields := w.readerOf(Staged).Split(raw)
	texts := make([]string, min(len(src.fields), w.Found.Width))
	for i := range min(len(texts), len(fields)) {
		texts[i] = strings.Trim(fields[i].Text, " ")
	}
	first := slices.IndexFunc(texts, func(text string) bool { return strings.TrimSpace(text) != "" })
	switch {
	case first < 0:
		return w.blankTest(src)
	case !strings.ContainsFunc(texts[first], unicode.IsLetter) && figures.MatchString(texts[first]):
		return w.otherThan(src, fields)
	}
	tests := []string{w.looksLike(src.fields[first], texts[first])}
	var empty []string
	for i, text := range texts {
		switch {
		case i == first || w.keepsLineEnd(i):
		case text == "" && (src.width == "" || i < len(fields)):
			empty = append(empty, src.fields[i])
		case len(tests) == 1 && w.isPlainWord(text):
			tests = append(tests, w.looksLike(src.fields[i], text))
		}
	}
	if empty != nil {
		tests = append(tests, w.joined(empty)+" = ''")
	}
	if src.width != "" && len(fields) < len(texts) {
		tests = append(tests, src.width+" = "+strconv.Itoa(len(fields)))
	}
	return "NOT (" + strings.Join(tests, " AND ") + ")"
}

// looksLike passes a text, with any figures in place of its own.
func (w *writer) looksLike(field, text string) string {
	field = w.joined([]string{field})
	switch {
	case !figures.MatchString(text) || strings.ContainsAny(text, `%_[\`):
		return field + " = " + w.literal(text)
	case w.isTSQL():
		return field + " LIKE " + w.literal(figures.ReplaceAllString(text, "[0-9]%"))
	}
	words := figures.Split(text, -1)
	for i := range words {
		words[i] = regexp.QuoteMeta(words[i])
	}
	return field + " RLIKE " + w.literal(strings.Join(words, "[0-9][0-9.,]*"))
}

// isPlainWord reports whether a text has no figure that may change, and reaches a query as it is.
func (w *writer) isPlainWord(text string) bool {
	isNull := slices.Contains(w.Found.Nulls, text) || slices.Contains(w.Want.Format.NullIf, text)
	return strings.ContainsFunc(text, unicode.IsLetter) && !strings.ContainsAny(text, `0123456789\"`) && !isNull
}

// keepsLineEnd reports whether a field may come with the CR of its line's end.
func (w *writer) keepsLineEnd(field int) bool {
	return field == w.Found.Width-1 && w.Census.Ends["\n"] > 0 && w.Census.Ends["\r\n"] > 0
}

// uncommented passes the records that are no comments. Where those are short, a whole row with their mark is data.
func (w *writer) uncommented(src source, mark string) string {
	width, marked := w.Found.Width, w.textOrEmpty(src.fields[0])+" LIKE "+w.literal(mark+"%")
	isWide := func(e reading.Example) bool { return len(w.Found.Split(e.Raw)) >= width }
	if len(src.fields) < width || slices.ContainsFunc(w.Census.Asides[reading.Comment].Examples, isWide) {
		return "NOT (" + marked + ")"
	}
	return "NOT (" + marked + " AND " + src.fields[width-1] + " IS NULL)"
}

// otherThan passes every record but one with these fields.
func (w *writer) otherThan(src source, fields []reading.Field) string {
	var tests []string
	for i, name := range src.fields[:min(len(src.fields), w.Found.Width)] {
		text := ""
		if i < len(fields) && fields[i].Text != `\N` {
			text = fields[i].Text
		}
		if i == 0 || i >= len(fields)-1 && i <= len(fields) {
			tests = append(tests, w.textOrEmpty(name)+" = "+w.literal(text))
		}
	}
	return "NOT (" + strings.Join(tests, " AND ") + ")"
}

func (c *Case) misfits(detail fault.Detail) *reading.Seen {
	return c.Census.Faults[reading.Fault{Kind: fault.ColumnCount, Detail: detail, Column: -1}]
}

func (c *Case) hasSurplus() bool { return c.misfits(fault.TooManyFields) != nil }

// takesAnyWidth reports whether the script's reader lets a record have more fields than a row, or fewer.
func (w *writer) takesAnyWidth() bool {
	return w.isTSQL() && w.Plan.Format.Delimited.Ragged || w.chose(Width) || w.readsByRowset()
}

// loosensWidth reports whether it does so where the user's statement did not.
func (w *writer) loosensWidth() bool {
	return w.Found.IsDelimited() && !w.Plan.Format.Delimited.Ragged && (w.takesAnyWidth() || w.script.Form == Split)
}

// hasMisfits reports whether the files at hand have records of the kinds that misfitTests are for.
func (w *writer) hasMisfits(src source) bool {
	isMalformed := w.Census.Faults[reading.Fault{Kind: fault.Quoting, Column: -1}] != nil
	return w.hasSurplus() || w.misfits(fault.TooFewFields) != nil || isMalformed && src.width != ""
}

// misfitTests pass the records that have a row's width, where the reader takes any.
func (w *writer) misfitTests(src source) (tests []string) {
	short, long, width := w.misfits(fault.TooFewFields), w.misfits(fault.TooManyFields), w.Found.Width
	switch {
	case !w.hasMisfits(src) && !w.loosensWidth():
		return nil
	case src.width != "" && w.Found.Ragged:
		return []string{src.width + " <= " + strconv.Itoa(width)}
	case src.width != "" && w.Found.EndsInSeparator && short == nil:
		return []string{fmt.Sprintf("%s IN (%d, %d)", src.width, width-1, width)}
	case src.width != "":
		return []string{src.width + " = " + strconv.Itoa(width)}
	case !w.takesAnyWidth() && len(src.fields) >= width:
		return nil
	case len(src.fields) > width:
		tests = append(tests, src.fields[width]+" IS NULL")
	}
	// An absent field reads as an empty one, so this may take a sound row for a short one. With no short row at hand,
	// that is risked only where the script would then fail, and lose nothing.
	limit, isLimited := w.badRowLimit()
	watchesShort := short != nil || w.loosensWidth() && !w.Found.Ragged && isLimited && limit == 0
	var listed []reading.Example
	if watchesShort && w.lastAlwaysFilled() && len(src.fields) >= width {
		tests = append(tests, src.fields[width-1]+" IS NOT NULL")
	} else if short != nil {
		listed = short.Examples
	}
	if long != nil { // a surplus field that is empty reads as one that is absent
		endsEmpty := func(e reading.Example) bool { return strings.HasSuffix(e.Raw, w.Found.Separator) }
		listed = slices.Concat(listed, slices.DeleteFunc(slices.Clone(long.Examples), not(endsEmpty)))
	}
	for _, example := range listed[:min(len(listed), mostListed)] {
		tests = append(tests, w.otherThan(src, w.readerOf(Staged).Split(example.Raw)))
	}
	return tests
}

// lastAlwaysFilled reports whether every row has a value in its last field.
func (c *Case) lastAlwaysFilled() bool {
	wanted := slices.IndexFunc(c.Found.Spellings, func(s reading.Spelling) bool { return s.Field == c.Found.Width-1 })
	return wanted >= 0 && c.Census.Columns[wanted].Empty.Count+c.Census.Columns[wanted].NullWords.Count == 0
}

// guards pass the values that a column can hold. There are none for a column that has no bad value.
func (w *writer) guards(wanted int, name string) (tests []string) {
	s, faults := &w.Found.Spellings[wanted], w.Census.Columns[wanted].Faults
	if faults[fault.NotNull] > 0 {
		tests = append(tests, name+" IS NOT NULL")
	}
	switch {
	case faults[fault.Conversion]+faults[fault.Overflow]+faults[fault.Truncation] == 0 || s.Typed:
		return tests
	case s.Type.Kind == value.Text:
		return append(tests, fmt.Sprintf("COALESCE(LEN(%s), 0) <= %d", name, s.Type.Length))
	}
	c := w.conversion(wanted)
	test := c.write(name, true) + " IS NOT NULL"
	if c.admitted != nil {
		test += " AND " + name + " NOT IN (" + strings.Join(c.admitted, ", ") + ")"
	}
	return append(tests, "("+name+" IS NULL OR "+test+")")
}
