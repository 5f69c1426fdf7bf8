package sniff

import (
	"bytes"
	"slices"
	"strings"

	"copyinto/executor/format/delimited"
	"copyinto/planner/plan"
)

// mostRecords is as many as a layout is judged by.
const mostRecords = 1000

// delimiters are the candidates. On a tie the earlier wins: commas are the likeliest to be data.
var delimiters = []string{"\t", "\x01", "\x1f", "|", ";", ","}

// Given is what the user has said about a file. Whatever is left at its zero value is worked out.
type Given struct {
	Delimiter string
	// Quote points at "" when quotes are data.
	Quote *string
	// FirstRow is the record where the data starts, from 1.
	FirstRow int
	Header   *bool
	// SkipLast counts the records at the end that are not data.
	SkipLast int
	// Columns describe the target, where it exists.
	Columns []Column
}

// Layout is how a delimited file is arranged.
type Layout struct {
	// Format has the terminators, quote and escape, and nothing about which records to read.
	Format plan.Format
	// Width is the usual number of fields.
	Width int
	// Titles counts the records above the header, or above the data when there is none.
	Titles int
	// Header is nil when the file has none.
	Header []string
	// HeaderInDoubt is set when the file is all text, so that only a guess says whether it has a header.
	HeaderInDoubt bool
	// Rows are the sample's data records that have the usual width.
	Rows [][]string
	// Quoted is set when some field is in quotes, and Blanks when some record is blank.
	Quoted, Blanks bool
	// Complete is set when Rows come from all of the sample.
	Complete bool

	records []record
	// score is the share of the records that are well formed and have the usual width.
	score float64
}

type record struct {
	fields    []string
	malformed bool
	// line counts the lines before the record.
	line int
}

// filled counts the fields that hold something.
func (r record) filled() int {
	n := 0
	for _, field := range r.fields {
		if strings.TrimSpace(field) != "" {
			n++
		}
	}
	return n
}

// Layout works out the arrangement of a delimited sample.
func (s *Sample) Layout(given Given) *Layout {
	var best *Layout
	for _, delimiter := range s.delimiters(given) {
		for _, format := range s.formats(delimiter, given) {
			l := s.split(format, given)
			if best == nil || l.beats(best, len(given.Columns)) {
				best = l
			}
		}
	}
	if given.Delimiter == "" && best.commasAreData(given) && !bytes.Contains(s.Text, []byte("\t")) {
		given.Delimiter = "\t" // any that the file lacks
		best = s.split(s.formats(given.Delimiter, given)[0], given)
	}
	best.divide(best.locate(given))
	return best
}

// commasAreData recognises a file of one column by its top record, which has one field where
// a header would have several.
// The commas below must be those of prose or of decimals, unless that field names the target's only column.
func (l *Layout) commasAreData(given Given) bool {
	if l.Format.Delimited.FieldTerminator != "," || l.Width == 1 || given.FirstRow > 2 ||
		len(l.records) < 2 || len(l.records[0].fields) != 1 {
		return false
	}
	if len(given.Columns) > 0 {
		return len(given.Columns) == 1 && namesColumns(l.records[0].fields, given.Columns)
	}
	top, next := l.records[0], l.records[1]
	if top.filled() == 0 || next.filled() == 0 || l.looksLikeTitle(next) && len(next.fields) > 1 {
		return false
	}
	isNotNumber := func(r record) bool {
		return len(r.fields) > 2 || strings.Trim(strings.Join(r.fields, ""), "-.0123456789") != ""
	}
	isProse := l.Format.TrimSpace && l.judgeHeader(1, nil) != sureHeader
	return isProse || !slices.ContainsFunc(l.records[1:], isNotNumber)
}

// firstRow indexes the first record below the titles and the header.
func (l *Layout) firstRow() int {
	if l.Header != nil {
		return l.Titles + 1
	}
	return min(l.Titles, len(l.records))
}

// HasWidth reports whether any record below the titles and the header has so many fields.
func (l *Layout) HasWidth(width int) bool {
	hasWidth := func(r record) bool { return len(r.fields) == width && r.filled() > 0 }
	return slices.ContainsFunc(l.records[l.firstRow():], hasWidth)
}

// RowsWithin lists the records below the titles and the header that start within so many lines, or records, of the top.
func (l *Layout) RowsWithin(lines, records int) (rows [][]string) {
	for i := l.firstRow(); i < len(l.records) && (l.records[i].line < lines || i < records); i++ {
		rows = append(rows, l.records[i].fields)
	}
	return rows
}

// WithHeaderAt arranges a sample by a known format, whose header comes after so many titles.
func (s *Sample) WithHeaderAt(format plan.Format, titles int) *Layout {
	l := s.split(format, Given{FirstRow: titles + 1})
	if titles < len(l.records) {
		l.divide(titles+1, true)
	}
	return l
}

func (s *Sample) delimiters(given Given) []string {
	if given.Delimiter != "" {
		return []string{given.Delimiter}
	}
	line, _, _ := bytes.Cut(s.Text, []byte("\n"))
	if named := excelDelimiter(string(line)); named != "" {
		return []string{named}
	}
	count := func(text string) int { return bytes.Count(s.Text, []byte(text)) }
	isAbsent := func(d string) bool { return !bytes.Contains(s.Text, []byte(d)) }
	present := slices.DeleteFunc(slices.Clone(delimiters), isAbsent)
	for _, doubled := range []string{"||", "~|~", "|~|"} {
		if !isAbsent(doubled) && count("|") == count(doubled)*strings.Count(doubled, "|") {
			present = slices.Insert(present, 0, doubled)
		}
	}
	if !slices.Contains(present, ",") {
		present = append(present, ",")
	}
	return present
}

// excelDelimiter reads the line "sep=;", which tells Excel the delimiter.
func excelDelimiter(line string) string {
	if named, ok := strings.CutPrefix(strings.Trim(line, "\"\r"), "sep="); ok && len(named) == 1 {
		return named
	}
	return ""
}

// formats lists the ways of quoting that the sample gives reason to try, the usual one first.
func (s *Sample) formats(delimiter string, given Given) []plan.Format {
	usual := plan.Format{Type: plan.Delimited, Delimited: plan.DelimitedFormat{
		FieldTerminator: delimiter, RowTerminators: []string{"\r\n", "\n"}, Quote: `"`,
	}}
	if s.LineEnding() == "\r" {
		usual.Delimited.RowTerminators = append(usual.Delimited.RowTerminators, "\r")
	}
	count := func(text string) int { return bytes.Count(s.Text, []byte(text)) }
	switch {
	case given.Quote != nil:
		usual.Delimited.Quote = *given.Quote
	case count(delimiter+"'") > count(delimiter+`"`) && count("'"+delimiter) > count(`"`+delimiter) &&
		count(delimiter+"'")*2 >= lineCount(s.Text)-1:
		usual.Delimited.Quote = "'"
	}
	quote := usual.Delimited.Quote
	// Typed by hand: a space after nearly every delimiter is layout, not data.
	usual.TrimSpace = delimiter != " " && count(delimiter+" ")*10 > count(delimiter)*9
	formats := []plan.Format{usual}
	if quote != "" && count(`\`+quote) > 0 {
		escaped := usual
		escaped.Delimited.Escape = `\`
		formats = append(formats, escaped)
	}
	if given.Quote == nil && delimiter == "\t" && count(quote) > 0 {
		bare := usual
		bare.Delimited.Quote = ""
		formats = append(formats, bare)
	}
	return formats
}

func (s *Sample) split(format plan.Format, given Given) *Layout {
	l := &Layout{Format: format}
	quote, delimiter, read, lines := format.Delimited.Quote, format.Delimited.FieldTerminator, 0, 0
	for sampled := range delimited.Records(format, s.Text) {
		// The sample may end within its last record.
		read += len(sampled.Raw)
		if len(l.records) == mostRecords+given.FirstRow || read == len(s.Text) && !s.Whole {
			read = -1
			break
		}
		r := record{malformed: sampled.Malformed, line: lines}
		lines += lineCount(sampled.Raw)
		for _, field := range sampled.Fields {
			r.fields = append(r.fields, field.Clone().Text())
		}
		l.records = append(l.records, r)
		raw := delimiter + string(sampled.Raw)
		if quote != "" && !r.malformed {
			l.Quoted = l.Quoted || strings.Contains(raw, delimiter+quote) ||
				format.TrimSpace && strings.Contains(raw, delimiter+" "+quote)
		}
	}
	l.Complete = read >= 0
	if l.Complete {
		l.dropLast(given.SkipLast)
	}
	l.measure(given.FirstRow)
	return l
}

// dropLast leaves out so many records that are not blank, as the load will.
func (l *Layout) dropLast(count int) {
	for last := len(l.records) - 1; count > 0 && last >= 0; last-- {
		if l.records[last].filled() > 0 {
			count--
		}
		l.records = l.records[:last]
	}
}

// measure finds the commonest width, and the wider of two that are as common.
func (l *Layout) measure(firstRow int) {
	counts, total := map[int]int{}, 0
	for _, r := range l.records[min(max(firstRow-1, 0), len(l.records)):] {
		if r.filled() == 0 {
			continue
		}
		// Records of one field above the first that has several may be titles, which say nothing of the width.
		if width := len(r.fields); width > 1 && l.Width == 1 && total <= mostTitles && !r.malformed {
			counts, total = map[int]int{}, 0
		}
		total++
		if !r.malformed {
			width := len(r.fields)
			counts[width]++
			if counts[width] > counts[l.Width] || counts[width] == counts[l.Width] && width > l.Width {
				l.Width = width
			}
		}
	}
	l.score = float64(counts[l.Width]) / float64(max(total, 1))
	l.Width = max(l.Width, 1)
}

func (l *Layout) beats(other *Layout, columns int) bool {
	if columns > 0 && (l.Width == columns) != (other.Width == columns) && min(l.score, other.score) > 0.5 {
		return l.Width == columns
	}
	if (l.Width > 1) != (other.Width > 1) {
		return l.Width > 1
	}
	// Of two delimiters that both fit, the one that gives far more fields is not the one in the data.
	return l.score > other.score || l.score == other.score && l.Width > 2*other.Width
}
