package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"copyinto/executor/doctor"
	"copyinto/executor/load/digest"
	"copyinto/executor/session"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// The tones are classes of the page's style.
const (
	good    = "good"
	partial = "partial"
	bad     = "bad"
)

func agree(count int64, one, several string) string {
	if count == 1 {
		return one
	}
	return several
}

func headlineOf(c Counts, files, filesAtFault int64, isSound bool) (headline, summary string) {
	rows := session.Count(c.Rows(), "row")
	summary = session.Count(files, "file") + agree(files, " was", " were") + " checked."
	if filesAtFault > 0 && files > 1 {
		summary = fmt.Sprintf("%s of the %s %s rows to correct.", humanize.Comma(filesAtFault),
			session.Count(files, "file"), agree(filesAtFault, "has", "have"))
	}
	switch missing := c.Rejected + c.Held; {
	case files == 0:
		return "No file could be checked", "Ask whoever runs the load why."
	case c.Loaded == 0 && missing > 0:
		return "Nothing loads, of " + rows, summary
	case missing > 0:
		return humanize.Comma(missing) + " of " + rows + agree(missing, " does", " do") + " not load", summary
	case !isSound:
		return "No row is rejected, but something needs attention", summary
	}
	return "Every row loads", summary + " Nothing needs to change."
}

func verdictOf(c Counts) (verdict, tone string) {
	switch {
	case c.Rows() == 0:
		return "No rows", good
	case c.Loaded == 0 && c.Rejected == 0:
		return "No bad rows, but held back", good
	case c.Loaded == 0:
		return "Does not load", bad
	case c.Rejected > 0:
		return "Loads in part", partial
	}
	return "Loads", good
}

func titleOf(r *doctor.Report) string {
	if table := cmp.Or(r.Account.Table, r.Table); table != "" {
		return agree(int64(len(r.Account.Files)), "A file for ", "Files for ") + table
	}
	return agree(int64(len(r.Account.Files)), "A file that is read", "Files that are read together")
}

func warningOf(a *doctor.Account, fails bool, rejected int64) string {
	switch {
	case len(a.Files) == 0:
		return "No file was read."
	case !fails && slices.ContainsFunc(a.Files, func(f *doctor.FileAccount) bool { return f.IsDropped }):
		return "A file with too many bad rows is left out whole, with its good rows."
	case !fails:
		return ""
	case a.InBatches:
		return "This load stops with an error. Some of its first rows may arrive, but the rest do not."
	case rejected == 0:
		return "This load stops with an error, so none of its rows arrive."
	}
	return "This load stops for its bad rows, so the good rows do not arrive either."
}

// wordsFor says what is wrong with some rejects, and what to change, with no word of SQL.
func wordsFor(c *digest.Cause) (title, change string) {
	switch c.Kind {
	case fault.ColumnCount:
		return wordsForWidth(c)
	case fault.Quoting:
		return "A quotation mark is out of place",
			`Put quotes around the whole value, and double each quote inside it, as in "a 12"" pipe".`
	case fault.Encoding:
		return "Some characters cannot be read", "Save the whole file in the agreed encoding, which is usually UTF-8."
	case fault.Syntax:
		return sentence(c.Examples[0].Message), "Export these rows again, and check that all of the file arrived."
	case fault.Truncation:
		return wordsForLength(c.Type)
	case fault.Overflow:
		return "A value is too large or too small", "Check these values. If they are right, ask for a larger column."
	case fault.NotNull:
		return "A required value is missing", "Give every row a value here."
	case fault.Unique:
		return "A row repeats the key of another", "Send each record once, with a key of its own."
	case fault.ForeignKey:
		return "A row refers to something that is not known", "Correct the reference, or first send what it refers to."
	case fault.Check:
		return "A row breaks the rule " + c.Constraint,
			"Correct these values. Whoever runs the load can explain the rule."
	}
	return wordsForValue(c)
}

func wordsForWidth(c *digest.Cause) (title, change string) {
	title = sentence(strings.Replace(c.Examples[0].Message, "the record", "a row", 1))
	switch c.Detail {
	case fault.TooManyFields:
		return title, "Put quotes around a value that holds the separator, and send no extra columns."
	case fault.EndOfFileInRecord:
		return title, "Check that all of the file arrived."
	}
	return title, "Give every row all its fields, even the empty ones, with the agreed separator between them."
}

func wordsForLength(t value.Type) (title, change string) {
	const longer = "If they are right as they are, ask for a longer column."
	if t.Kind != value.Text || t.Length <= 0 {
		return "A value is too long", "Shorten these values. " + longer
	}
	return "A text is too long", "Keep it within " + session.Count(int64(t.Length), "character") + ". " + longer
}

func wordsForValue(c *digest.Cause) (title, change string) {
	form := func(example string) string {
		if c.Model != "" {
			return "in the form " + c.Model + "."
		}
		return "as in " + example + "."
	}
	switch kind := c.Type.Kind; {
	case c.Detail == fault.NoSuchDay:
		return "A date or a time does not exist", "Check these values, and the order of day and month."
	case kind == value.Integer, kind == value.Decimal && c.Type.Scale == 0:
		return "Not a whole number", "Write digits only, as in 1250 or -3."
	case kind.IsNumber():
		return "Not a number", "Write digits only, with a point before any decimals, as in 1250 or 12.50."
	case kind == value.Boolean:
		return "Not a yes or a no", "Write 1 for yes and 0 for no."
	case kind == value.Date:
		return "Not a date in the agreed form", "Write each date " + form("2026-03-31")
	case kind == value.Time:
		return "Not a time in the agreed form", "Write each time " + form("14:05:00")
	case kind.IsTemporal():
		return "Not a date and time in the agreed form", "Write each one " + form("2026-03-31 14:05:00")
	}
	return sentence(c.Examples[0].Message), "Correct these values."
}

// isHabit tells how the files are written from their bad rows, which each file lists. Without any, all is news.
func isHabit(cause doctor.Cause, rejected int64) bool {
	isOfRejects := cause.Code == "column_too_narrow" || cause.Code == "bad_rows" ||
		slices.ContainsFunc(fault.Kinds, func(kind fault.Kind) bool { return kind.String() == cause.Code })
	return rejected == 0 || !cause.BadData && (!isOfRejects || cause.Code == "encoding" && cause.Fix != "")
}

// habits has a title and a change for each of the doctor's codes.
var habits = map[string][2]string{
	"separator":      {"The separator is not the agreed one", "Export with the agreed separator."},
	"line_end":       {"The lines end in another way than agreed", "Export with the agreed line endings."},
	"header":         {"The top of the file is not as agreed", "Start the file with the agreed lines only."},
	"not_data":       {"Some lines are not data", "Leave out totals, comments, blank lines and repeated headings."},
	"quotes":         {"Quotation marks are not used as agreed", "Agree on whether values stand in quotes."},
	"escapes":        {"Backslashes are not used as agreed", "Agree on what a backslash means."},
	"encoding":       {"The file's encoding is not the agreed one", "Save the file in the agreed encoding."},
	"file_type":      {"The file is of another type than agreed", "Export the agreed type of file."},
	"compression":    {"The file is not compressed as agreed", "Compress it as agreed."},
	"columns":        {"The columns are not the agreed ones", "Send the agreed columns, in the agreed order."},
	"short_rows":     {"Rows leave out their last fields", "Write all the separators, even after the last value."},
	"null":           {"Missing values are written in another way", "Leave the field empty where there is no value."},
	"padding":        {"Values have spaces around them", "Export the values without padding."},
	"date_format":    {"Dates are written in another form", "Write dates in the agreed form, in every file."},
	"number_format":  {"Numbers are written in another form", "Write plain digits, with a point before any decimals."},
	"boolean_format": {"Yes and no are written in another way", "Write 1 for yes and 0 for no."},
	"leading_zeros":  {"Leading zeros are lost", "If they matter, ask for the column to hold text."},
	"text":           {"Some text is not clean", "Export the values alone, as the source system has them."},
	"line_break":     {"A value has a line break", "Put quotes around such a value."},
	"files":          {"The files are not all written alike", "Export every file with the same settings."},
	"doubt":          {"The file can be read in two ways", "Tell whoever runs the load which is meant."},
	"hazard":         {"The database could get some rows wrong", ""},
	"error":          {"The load fails", ""},
}

// withoutSQL puts the doctor's words into the reader's.
var withoutSQL = strings.NewReplacer(
	"the statement", "the load", "one statement", "one load", "NULL as", "a missing value as",
)

func wordsForHabit(cause doctor.Cause) (title, detail, change string) {
	words := habits[cause.Code]
	title = cmp.Or(words[0], "The load does not read the files as they are written")
	change = cmp.Or(words[1], "This one is for whoever runs the load.")
	return title, strings.TrimSuffix(sentence(withoutSQL.Replace(cause.Text)), ".") + ".", change
}

// sentence starts a message with a capital, unless its first word may be a column's name.
func sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if !slices.Contains([]string{"a", "an", "the", "no", "rows", "each", "some", "spaces"}, word) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
