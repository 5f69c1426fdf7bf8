package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"copyinto/executor/doctor/reading"
	"copyinto/planner/plan"
	"copyinto/planner/value/charset"
)

// largestWhole bounds a file that a script reads as one value.
const largestWhole = 32 << 20

// readsWholeFile reports whether a record's end cannot be found without reading its fields.
func (c *Case) readsWholeFile() bool {
	needsWhole := c.readsBytes() || c.Census.Multiline.Count > 0 && c.Found.End == ""
	return needsWhole && c.Files[0].Size < largestWhole
}

// readsBytes reports whether the file is UTF-16 with no byte-order mark, which BULK INSERT takes for narrow text.
func (c *Case) readsBytes() bool {
	isUnmarked := c.Found.Charset == charset.UTF16LE.Name && !c.Found.Marked
	isStrictBulkInsert := c.Plan.Statement == plan.BulkInsert && !c.Plan.Format.Delimited.Ragged
	return isUnmarked && isStrictBulkInsert && c.Files[0].Size < largestWhole
}

// unescapesInSQL reports whether the escapes stand for characters, as \n does, which no vendor's reader knows.
func (c *Case) unescapesInSQL() bool { return c.Census.Coded.Count > 0 }

// readerOf is the reading that a form's options must describe. The form does the rest in SQL.
func (c *Case) readerOf(form Form) *reading.Reading {
	r := *c.Found
	switch {
	case form == Split && c.readsWholeFile():
		r.Layout, r.Width, r.Top, r.TopLines = reading.Layout{End: unusedEnd}, 1, nil, 0
	case form == Split, form >= Transformed && r.Cuts != nil:
		r.Layout, r.Width = reading.Layout{End: r.End}, 1
	case form >= Transformed && r.Wrapped && !c.isTSQL():
		r.Separator, r.Wrapped, r.Width = "", false, 1
	case form >= Transformed && c.unescapesInSQL():
		r.Escaping = reading.NoEscapes
	}
	return &r
}

// cut gives a column's field, which the form's options have either found, or left within a line.
func (w *writer) cut(wanted int, line, found string) string {
	r, field := w.Found, w.Found.Spellings[wanted].Field
	switch {
	case field < 0 || w.script.Form == Split:
		return found
	case r.Cuts != nil:
		const rest = 4000
		size := rest
		if field+1 < len(r.Cuts) {
			size = r.Cuts[field+1] - r.Cuts[field]
		}
		return fmt.Sprintf("NULLIF(TRIM(SUBSTRING(%s, %d, %d)), '')", line, r.Cuts[field]+1, size)
	case r.Wrapped && !w.isTSQL():
		return fmt.Sprintf("NULLIF(SPLIT_PART(%s, %s, %d), '')", line, w.literal(r.Separator), field+1)
	case w.unescapesInSQL() && w.Census.Columns[wanted].Coded > 0:
		return w.replace(found, slices.Concat(hideBackslash, w.escapeCodes(), showBackslash)...)
	}
	return found
}

// These pairs hide an escaped backslash behind a control character while the other escapes are replaced.
var (
	hideBackslash = []string{`\\`, "\x11"}
	showBackslash = []string{"\x11", `\`}
)

// escapeCodes pairs each escape that the file uses with its character.
func (c *Case) escapeCodes() (pairs []string) {
	for _, letter := range []byte(c.Census.Codes) {
		pairs = append(pairs, `\`+string(letter), string(reading.ControlEscapes[letter]))
	}
	return pairs
}

// split finds the fields of a source's lines in T-SQL. It puts a control character for each terminator that is
// outside quotes, and then reads each record as a JSON array.
func (w *writer) split(lines source) source {
	r, text := w.Found, lines.fields[0]
	if r.Wrapped {
		text = fmt.Sprintf(`CASE WHEN %[1]s LIKE '"%%"' THEN REPLACE(SUBSTRING(%[1]s, 2, LEN(%[1]s) - 2), '""', '"') ELSE %[1]s END`, text)
	}
	hide, show := w.escapePairs()
	text = w.replace(text, hide...)
	marks := []string{r.Separator, unusedSeparator}
	switch {
	case !w.readsWholeFile():
	case r.End != "":
		marks = append(marks, r.End, unusedEnd)
	default:
		marks = append(marks, "\r\n", "\n", "\n", unusedEnd)
	}
	from := lines.from
	if r.Quote != "" && w.Census.Quoted.Count > 0 {
		// Of the pieces between quotes, every other one is inside a pair. An empty one outside is a doubled quote.
		quote, outside := w.literal(r.Quote), "value"
		if w.Census.Spaced.Count > 0 {
			outside = "TRIM(value)"
		}
		from += fmt.Sprintf("\n  CROSS APPLY (SELECT STRING_AGG(CASE WHEN ordinal %% 2 = 0 THEN value"+
			" WHEN DATALENGTH(value) = 0 THEN %s\n    ELSE %s END, '') WITHIN GROUP (ORDER BY ordinal) AS marked"+
			"\n    FROM STRING_SPLIT(CONCAT(CHAR(2), %s, CHAR(2)), %s, 1)) AS unquoted",
			quote, w.replace(outside, marks...), text, quote)
		text = w.replace("marked", "\x02", "")
	} else {
		text = w.replace(text, marks...)
	}
	text = w.replace(text, show...)
	if w.readsWholeFile() {
		from += "\n  CROSS APPLY STRING_SPLIT(" + text + ", CHAR(30)) AS records"
		text = "records.value"
	}
	from += "\n  CROSS APPLY (SELECT " + text + ` AS record) AS found` +
		"\n  CROSS APPLY (SELECT " + `'["' + REPLACE(STRING_ESCAPE(record, 'json'), '\u001f', '","') + '"]' AS list,` +
		"\n    LEN(record + '.') - LEN(REPLACE(record, CHAR(31), '') + '.') + 1 AS width) AS listed"
	src := source{from: from, shown: "list", width: "width"}
	for field := range r.Width {
		src.fields = append(src.fields, fmt.Sprintf("JSON_VALUE(list, '$[%d]')", field))
	}
	return src
}

// escapePairs hide what the file escapes behind control characters, and show it again once the fields are found.
func (w *writer) escapePairs() (hide, show []string) {
	r := w.Found
	if r.Escaping == reading.NoEscapes {
		return nil, nil
	}
	escaped := []string{`\`, cmp.Or(r.Quote, `"`)}
	if r.Escaping == reading.AllEscapes {
		escaped = append(escaped, r.Separator)
	}
	if r.Escaping == reading.AllEscapes && w.readsWholeFile() {
		escaped = append(escaped, "\n")
	}
	for i, text := range escaped {
		hidden := string(rune(hideBackslash[1][0]) + rune(i))
		hide, show = append(hide, `\`+text, hidden), append(show, hidden, text)
	}
	return hide, append(w.escapeCodes(), show...)
}

// replace nests a REPLACE for each pair of texts.
func (c *Case) replace(operand string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		operand = "REPLACE(" + operand + ", " + c.literal(pair[0]) + ", " + c.literal(pair[1]) + ")"
	}
	return operand
}

// literal writes a text so that none of it is invisible.
func (c *Case) literal(text string) string {
	if !c.isTSQL() {
		return snowflakeLiteral(text)
	}
	var parts []string
	for text != "" {
		end := strings.IndexFunc(text, isUnseen)
		if end < 0 {
			end = len(text)
		}
		switch first := []rune(text)[0]; {
		case end > 0:
			national := when(strings.ContainsFunc(text[:end], func(c rune) bool { return c > '~' }), "N")
			parts = append(parts, strings.Join(national, "")+"'"+strings.ReplaceAll(text[:end], "'", "''")+"'")
		case first < ' ':
			parts, end = append(parts, fmt.Sprintf("CHAR(%d)", first)), 1
		default:
			parts, end = append(parts, fmt.Sprintf("NCHAR(%d)", first)), len(string(first))
		}
		text = text[end:]
	}
	return cmp.Or(strings.Join(parts, " + "), "''")
}
