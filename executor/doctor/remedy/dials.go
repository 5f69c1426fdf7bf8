package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"copyinto/executor/doctor/reading"
	"copyinto/executor/files/codec"
	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/charset"
)

// Topic is the side of a file that an option is about.
type Topic uint8

const (
	FileType Topic = iota
	Compression
	FormatFile
	Encoding
	Separator
	LineEnd
	Quotes
	Escapes
	Top
	Bottom
	Blanks
	Width
	Names
	OuterArray
	LogicalTypes
	Padding
	Nulls
	Empties
	Dates
	Binary
	Checks
	// Other is that of an option which is only ever removed.
	Other
	// NullsInSQL and PaddingInSQL set no option: they leave that work to each column's expression.
	NullsInSQL
	PaddingInSQL
)

// Choice is one value of an option, with any other option that it needs.
type Choice struct {
	Topic    Topic
	Settings []vocabulary.Setting
}

func (c Choice) String() string {
	said := make([]string, len(c.Settings))
	for i, s := range c.Settings {
		switch {
		case s.Value == Removed:
			said[i] = "no " + s.Name
		case s.Name == setDateFormat:
			said[i] = s.Name + " " + s.Value
		default:
			said[i] = s.String()
		}
	}
	return strings.Join(said, ", ")
}

// Dial has the values that an option could take instead of the statement's own.
type Dial struct {
	Choices []Choice
	// Drawn is set when the first choice is what the file calls for.
	Drawn bool
}

// optionRow says how to draw an option's values from a file, the likeliest first.
type optionRow struct {
	name  string
	topic Topic
	draw  func(*drawing) []string
}

// setDateFormat stands among the options for the statement of that name.
const setDateFormat = "SET DATEFORMAT"

var snowflakeRows = []optionRow{
	{"TYPE", FileType, func(d *drawing) []string { return when(d.changesType(), string(d.Format.Type)) }},
	{"COMPRESSION", Compression, (*drawing).snowflakeCompression},
	{"ENCODING", Encoding, func(d *drawing) []string { return d.inText(d.literal(d.Charset)) }},
	{"FIELD_DELIMITER", Separator, func(d *drawing) []string { return d.inText(d.literalOrNone(d.Separator)) }},
	{"RECORD_DELIMITER", LineEnd, func(d *drawing) []string { return d.inText(d.literal(cmp.Or(d.End, "\n"))) }},
	{"FIELD_OPTIONALLY_ENCLOSED_BY", Quotes, func(d *drawing) []string {
		return d.inText(d.literalOrNone(d.usedQuote()))
	}},
	{"ESCAPE", Escapes, func(d *drawing) []string { return when(d.Escaping != reading.NoEscapes, `'\\'`) }},
	{"ESCAPE_UNENCLOSED_FIELD", Escapes, func(d *drawing) []string {
		return append(when(d.Escaping == reading.AllEscapes, `'\\'`), d.inText("NONE")...)
	}},
	{"SKIP_HEADER", Top, (*drawing).skipHeader},
	{"PARSE_HEADER", Top, nil},
	{"SKIP_BLANK_LINES", Blanks, func(d *drawing) []string { return when(d.has(reading.Blank), "TRUE") }},
	{"ERROR_ON_COLUMN_COUNT_MISMATCH", Width, func(d *drawing) []string {
		mayDiffer := d.Ragged || d.form == Staged || d.Want.Format.Delimited.Header
		return when(d.IsDelimited() && mayDiffer, "FALSE")
	}},
	{"TRIM_SPACE", Padding, func(d *drawing) []string { return when(d.isPadded(), "TRUE") }},
	{"NULL_IF", Nulls, (*drawing).nullIf},
	{"EMPTY_FIELD_AS_NULL", Empties, func(d *drawing) []string {
		return when(d.anyColumn(func(s reading.Spelling) bool { return s.Empty == reading.EmptyIsText }), "FALSE")
	}},
	{"DATE_FORMAT", Dates, func(d *drawing) []string { return d.models(value.Date) }},
	{"TIME_FORMAT", Dates, func(d *drawing) []string { return d.models(value.Time) }},
	{"TIMESTAMP_FORMAT", Dates, func(d *drawing) []string { return d.models(value.Timestamp) }},
	{"BINARY_FORMAT", Binary, func(d *drawing) []string {
		isBase64 := func(s reading.Spelling) bool { return s.Binary == "BASE64" }
		return when(d.form <= Listed && d.anyColumn(isBase64), "BASE64")
	}},
	{"STRIP_OUTER_ARRAY", OuterArray, func(d *drawing) []string { return when(d.Format.JSON.StripOuterArray, "TRUE") }},
	{"USE_LOGICAL_TYPE", LogicalTypes, func(d *drawing) []string { return when(d.Format.Parquet.UseLogicalType, "TRUE") }},
	{"MULTI_LINE", Other, nil},
	{"SKIP_BYTE_ORDER_MARK", Other, nil},
	{matchByName, Names, func(d *drawing) []string {
		isNamed := !d.IsDelimited() || d.Want.Format.Delimited.Header
		return when(isNamed && d.form == AsWritten && !d.Want.Placed, "CASE_INSENSITIVE")
	}},
}

const matchByName = "MATCH_BY_COLUMN_NAME"

var (
	separatorRow = optionRow{"FIELDTERMINATOR", Separator, func(d *drawing) []string {
		return d.inText(d.terminator(cmp.Or(d.Separator, unusedQuote)))
	}}
	lineEndRow  = optionRow{"ROWTERMINATOR", LineEnd, (*drawing).rowTerminators}
	firstRowRow = optionRow{"FIRSTROW", Top, (*drawing).firstRow}
	lastRowRow  = optionRow{"LASTROW", Bottom, func(d *drawing) []string {
		endsEarly := d.Census.Trailing > 0 && len(d.Files) == 1 && d.form != Split && !d.IsKept
		return when(endsEarly, strconv.FormatInt(d.Census.LastData, 10))
	}}
	quoteRow = optionRow{"FIELDQUOTE", Quotes, func(d *drawing) []string {
		if d.Quote == "" {
			return d.inText(d.terminator(unusedQuote))
		}
		return d.inText(d.literal(d.Quote))
	}}
	codePageRow = optionRow{"CODEPAGE", Encoding, func(d *drawing) []string {
		if vocabulary.IsWide(d.Charset) {
			return []string{Removed}
		}
		return d.inText(d.literal(charset.CodePage(d.Charset)))
	}}
	wideRow = optionRow{"DATAFILETYPE", Encoding, func(d *drawing) []string {
		if vocabulary.IsWide(d.Charset) {
			return []string{"'widechar'"}
		}
		return []string{Removed}
	}}
	formatFileRow = optionRow{"FORMATFILE", FormatFile, func(*drawing) []string { return []string{Removed} }}
	dateOrderRow  = optionRow{setDateFormat, Dates, (*drawing).dateOrders}
)

var bulkInsertRows = []optionRow{
	formatFileRow, wideRow, codePageRow, separatorRow, lineEndRow,
	{"FORMAT", Quotes, func(d *drawing) []string {
		if d.usedQuote() == "" {
			return d.inText(Removed, "'CSV'")
		}
		return []string{"'CSV'"}
	}},
	{"FIELDQUOTE", Quotes, func(d *drawing) []string {
		return append(when(d.usedQuote() != "", d.literal(d.Quote)), Removed)
	}},
	firstRowRow, lastRowRow, dateOrderRow,
	{"CHECK_CONSTRAINTS", Checks, func(d *drawing) []string { return when(d.form <= Listed, "") }},
}

var fabricRows = []optionRow{
	{"FILE_TYPE", FileType, (*drawing).tsqlType},
	{"COMPRESSION", Compression, (*drawing).tsqlCompression},
	{"ENCODING", Encoding, func(d *drawing) []string { return append(when(vocabulary.IsWide(d.Charset), "'UTF16'"), Removed) }},
	separatorRow, lineEndRow, quoteRow, firstRowRow,
	{"DATEFORMAT", Dates, func(d *drawing) (orders []string) {
		for _, order := range d.dateOrders() {
			orders = append(orders, d.literal(order))
		}
		return orders
	}},
	{"MATCH_COLUMN_COUNT", Width, nil},
}

var rowsetRows = []optionRow{
	{"FORMAT", FileType, (*drawing).tsqlType},
	{"DATA_COMPRESSION", Compression, (*drawing).tsqlCompression},
	wideRow, codePageRow, separatorRow, lineEndRow, quoteRow,
	{"ESCAPECHAR", Escapes, func(d *drawing) []string { return when(d.Escaping != reading.NoEscapes, `'\'`) }},
	{"HEADER_ROW", Top, func(d *drawing) []string { return when(d.readsHeader(), "TRUE") }},
	firstRowRow, lastRowRow, dateOrderRow,
	{"PARSER_VERSION", Dates, func(d *drawing) []string {
		return when(d.form <= Listed && d.anyColumn(func(s reading.Spelling) bool { return s.Dates != nil }), "'1.0'")
	}},
}

// Terminators that no text has, for a reader that cannot be told to have none.
const (
	unusedSeparator = "\x1f"
	unusedEnd       = "\x1e"
	unusedQuote     = "\v"
)

// drawing is a case as one form's statement has to read it.
type drawing struct {
	*Case
	// Reading hides the case's, and leaves out of the layout what the form does in SQL.
	*reading.Reading
	form Form
}

// Dials lists what could be changed in a form's statement.
func (c *Case) Dials(form Form) (dials []Dial) {
	d := &drawing{c, c.readerOf(form), form}
	rows, isOwn := c.rowsOf(form)
	for _, row := range rows {
		var dial Dial
		var drawn []string
		if row.draw != nil {
			drawn = row.draw(d)
		}
		current := c.findOption(row.name)
		if !isOwn && !slices.Contains(carriedOptions, row.name) || d.changesType() && row.topic != FileType {
			current = plan.Option{}
		}
		// Some defaults depend on other options, so only a written value is sure to stay.
		isSure := current.Written || c.Plan.Statement != plan.BulkInsert
		for i, text := range append(drawn, Removed) {
			choice := Choice{row.topic, d.settings(row.name, text)}
			isKnown := func(other Choice) bool { return slices.Equal(other.Settings, choice.Settings) }
			isIdle := text == Removed && !current.Written || text == current.Value && current.Name != "" && isSure
			if !isIdle && !slices.ContainsFunc(dial.Choices, isKnown) {
				dial.Drawn = dial.Drawn || i == 0 && drawn != nil
				dial.Choices = append(dial.Choices, choice)
			}
		}
		if dial.Choices != nil {
			dials = append(dials, dial)
		}
	}
	if form >= Transformed && !c.isTSQL() {
		dials = append(dials, Dial{[]Choice{{Topic: NullsInSQL}}, true}, Dial{[]Choice{{Topic: PaddingInSQL}}, true})
	}
	return dials
}

// rowsOf gives the options of the statement that reads a form's files, and says whether that is the user's own.
func (c *Case) rowsOf(form Form) (rows []optionRow, isOwn bool) {
	switch c.Stmt.(type) {
	case *grammar.CopyInto:
		return snowflakeRows, true
	case *grammar.CreateObject:
		return externalRows, true
	case *grammar.BulkInsert:
		return bulkInsertRows, true
	case *grammar.FabricCopy:
		if form < Transformed || !c.readsByRowset() {
			return fabricRows, true
		}
		return rowsetRows, false
	}
	return rowsetRows, true
}

// ForgoesLastRow reports whether the statement has LASTROW, but a fix may not set it: a later file that is longer
// would lose its last rows with no word.
func (s *Subject) ForgoesLastRow() bool {
	return s.IsKept && (s.Plan.Statement == plan.BulkInsert || s.Plan.Statement == plan.OpenRowset)
}

func (d *drawing) settings(name, text string) []vocabulary.Setting {
	settings := vocabulary.One(name, text)
	if name == "FIELDTERMINATOR" && d.Separator == "" && text != Removed && d.Plan.Statement != plan.BulkInsert {
		return append(settings, vocabulary.One("FIELDQUOTE", text)...) // Microsoft's way to read whole lines
	}
	isLong := name == "FIELDTERMINATOR" && len([]rune(d.Separator)) > 1 ||
		name == "ROWTERMINATOR" && len(d.End) > 1 && d.End != "\r\n"
	if _, isOwn := d.rowsOf(d.form); isLong && text != Removed && isOwn && d.Plan.Statement == plan.FabricCopy {
		return append(settings, vocabulary.One("PARSER_VERSION", "'1.0'")...)
	}
	return settings
}

func when(holds bool, texts ...string) []string {
	if holds {
		return texts
	}
	return nil
}

func (d *drawing) inText(texts ...string) []string { return when(d.IsDelimited(), texts...) }

func (d *drawing) changesType() bool { return d.Format.Type != d.Plan.Format.Type }

func (d *drawing) has(aside reading.Aside) bool { return d.Census.Asides[aside].Count > 0 }

func (d *drawing) anyColumn(test func(reading.Spelling) bool) bool {
	return slices.ContainsFunc(d.Spellings, test)
}

func (d *drawing) usedQuote() string {
	stated := d.Want.Format.Delimited
	if d.Census.Quoted.Count == 0 && !d.Found.Wrapped && !stated.Header && stated.Quote != d.Quote {
		return ""
	}
	return d.Quote
}

func (d *drawing) isPadded() bool {
	isTrimmed := func(s reading.Spelling) bool { return slices.ContainsFunc(s.Clean, trimsSpaces) }
	return d.Census.Spaced.Count > 0 || d.anyColumn(isTrimmed)
}

func trimsSpaces(step reading.Step) bool { return step == reading.Step{Op: reading.Trim, A: " "} }

func (d *drawing) literalOrNone(text string) string {
	if text == "" {
		return "NONE"
	}
	return d.literal(text)
}

func (d *drawing) snowflakeCompression() []string {
	if d.Compression == codec.Brotli || d.Compression == codec.RawDeflate {
		return []string{d.Compression}
	}
	return []string{Removed}
}

func (d *drawing) tsqlCompression() []string {
	return when(d.Format.Type != plan.Parquet, d.literal(d.Compression))
}

func (d *drawing) tsqlType() []string {
	if words := vocabulary.Fabric.FileType(d.Format.Type); words != nil && d.changesType() {
		return []string{words[0].Value}
	}
	return nil
}

// readsHeader reports whether a rowset is better told of its header than made to skip it.
func (d *drawing) readsHeader() bool {
	if d.Plan.Statement != plan.OpenRowset || d.form != AsWritten || d.Header == nil {
		return false
	}
	return d.Want.Format.Delimited.Header || d.Moved() || rowsetIn(d.Stmt).Schema == nil
}

func (d *drawing) skipHeader() []string {
	if d.Want.Format.Delimited.Header && d.form == AsWritten {
		return d.inText(strconv.FormatInt(max(d.TopLines-1, 0), 10))
	}
	return d.inText(strconv.FormatInt(d.TopLines, 10), "0")
}

func (d *drawing) firstRow() []string {
	first := len(d.Top) + 1
	if d.readsHeader() {
		first--
	}
	return d.inText(strconv.Itoa(first))
}

// terminator spells one for T-SQL. Hexadecimal means the same on every platform, where \n does not. It names bytes.
func (d *drawing) terminator(text string) string {
	spelled := vocabulary.BulkInsert.Delimiter(text)[0].Value
	if !strings.HasPrefix(spelled, "'0x") || !vocabulary.IsWide(d.Charset) {
		return spelled
	}
	wide, _ := charset.UTF16LE.Encoding.NewEncoder().String(text) // UTF-16 has every character
	return fmt.Sprintf("'0x%x'", wide)
}

func (d *drawing) rowTerminators() []string {
	feeds, pairs := d.Census.Ends["\n"], d.Census.Ends["\r\n"]
	switch {
	case !d.IsDelimited():
		return nil
	case d.End != "":
		return []string{d.terminator(d.End)}
	case feeds > 0 && pairs > 0:
		return []string{Removed, d.terminator("\n")}
	case pairs > 0:
		return []string{d.terminator("\r\n"), Removed}
	}
	return []string{d.terminator("\n")}
}

// nullIf keeps the words that the statement has, unless some text column means one of them.
func (d *drawing) nullIf() []string {
	words := slices.Clone(d.Want.Format.NullIf)
	for _, word := range d.Nulls {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	spell := func(words []string) string { return vocabulary.Snowflake.Nulls(words)[0].Value }
	lists := []string{spell(words)}
	if d.Census.Quoted.Count > 0 && !slices.Contains(words, "") || d.isPadded() {
		withEmpty := spell(append(words, ""))
		if d.anyColumn(func(s reading.Spelling) bool { return s.Empty == reading.EmptyIsNull }) {
			return []string{withEmpty, lists[0]}
		}
		lists = append(lists, withEmpty)
	}
	return lists
}

// models lists those of the columns of one kind. An option holds only one, so the search has to choose.
func (d *drawing) models(kind value.Kind) (models []string) {
	for _, s := range d.Spellings {
		isOfKind := s.Type.Kind == kind || kind == value.Timestamp && s.Type.Kind.IsTemporal() &&
			s.Type.Kind != value.Date && s.Type.Kind != value.Time
		if isOfKind && s.Dates != nil && len(s.Dates.Models) > 0 && d.form <= Listed {
			models = append(models, d.literal(s.Dates.Models[0].String()))
		}
	}
	return models
}

func (d *drawing) dateOrders() (orders []string) {
	for _, s := range d.Spellings {
		if s.Dates != nil && len(s.Dates.Models) > 0 && s.Dates.Models[0].Order() != "" && d.form <= Listed {
			orders = append(orders, s.Dates.Models[0].Order())
		}
	}
	return orders
}

// Redrawn gives choices that were drawn from a part of the files the figures that depend on all of them.
func (c *Case) Redrawn(choices []Choice) []Choice {
	choices = slices.Clone(choices)
	for i, choice := range choices {
		if choice.Topic == Bottom && choice.Settings[0].Value != Removed {
			choices[i].Settings = vocabulary.BulkInsert.StopAt(c.Census.LastData)
		}
	}
	return choices
}
