package plan

// FileType is a kind of data file.
type FileType string

const (
	Delimited FileType = "CSV"
	JSON      FileType = "JSON"
	Parquet   FileType = "PARQUET"
	Avro      FileType = "AVRO"
	XML       FileType = "XML"
	WholeFile FileType = "SINGLE" // one record of one field
	BulkCopy  FileType = "TDS"    // rows that a driver sends
)

// HasDocuments reports whether records name their own fields.
// Such a record, once rejected, is kept as JSON unless it is XML.
func (t FileType) HasDocuments() bool { return t != Delimited && t != WholeFile && t != "" }

// Format says how bytes become records and fields.
type Format struct {
	Type FileType
	Codec
	Delimited DelimitedFormat
	JSON      JSONFormat
	Parquet   ParquetFormat
	XML       XMLFormat `json:",omitzero"`
	// NullIf lists the field values that load as NULL.
	NullIf    []string
	TrimSpace bool
}

// DelimitedFormat configures the one delimited-text scanner. Where two terminators match at one place, the longer wins.
type DelimitedFormat struct {
	// FieldTerminator is "" when the record is one field.
	FieldTerminator string
	// RowTerminators lists the alternatives; none makes the file one record.
	RowTerminators []string
	// Quote is "" when quotes are data. Inside quotes, two of them stand for one.
	Quote string
	// Escape acts inside quotes, on the quote and itself. EscapeUnquoted acts outside, on the
	// terminators and itself. Before anything else they are data. Both are "" when off.
	Escape, EscapeUnquoted string
	// EscapeAnything drops an escape before any character, but never lets it escape the quote.
	EscapeAnything bool
	// StrictQuotes faults a quote inside an unquoted field, and spaces after a closing quote.
	StrictQuotes bool
	// SingleLine ends a record at a row terminator even inside quotes, which is then a fault.
	SingleLine bool

	// SkipLines skips physical lines; SkipRecords then skips scanned records.
	SkipLines, SkipRecords int64
	// CheckSkipped fails the load when a skipped record is malformed.
	CheckSkipped bool
	// LastRecord stops reading after that record, counted from the top; 0 reads to the end.
	LastRecord int64
	// SkipLast leaves out so many records at the end of each file.
	SkipLast int64
	// Header takes field names from the first record that is not skipped.
	Header bool
	// SkipBlankLines passes over empty records. SkipBlankRows also passes over those of empty or blank fields only.
	SkipBlankLines, SkipBlankRows bool

	// Width is the number of fields that a record should have: a count, AnyWidth or HeaderWidth.
	Width int
	// Ragged lets a record have another width: missing fields are NULL, and surplus ones are dropped.
	Ragged bool
	// EmptyIsText keeps an unquoted empty field as ''; QuotedEmptyIsNull reads "" as NULL.
	EmptyIsText, QuotedEmptyIsNull bool
	// NulIsEmpty reads a field of one NUL byte as ''.
	NulIsEmpty bool

	// Stream reads exactly Width fields a record, with no quotes or escapes. The last field ends at the row
	// terminator only, so it takes in any surplus. One empty line at the end of the file is no record.
	Stream bool
	// RunOn reads a Stream as the server does: an earlier field runs over row terminators, a last row that
	// ends where its last field starts vanishes, and a field longer than its Layout's Limit is a RunawayField.
	RunOn bool
	// Layout, when set, has an entry for each of a Stream's Width fields.
	Layout []FieldLayout
	// LayoutInCharacters counts a Layout's sizes in characters, as a file that is not UTF-8 needs.
	// Otherwise they are bytes.
	LayoutInCharacters bool
}

// The widths that are not a count.
const (
	// AnyWidth gives NULL for missing fields, and passes over surplus ones without a word.
	AnyWidth = 0
	// HeaderWidth is the width of each file's header.
	HeaderWidth = -1
)

// FieldLayout says where one field of a Stream ends.
type FieldLayout struct {
	// Terminator is "" for the format's own: the row terminators after the last field, else the field terminator.
	Terminator string
	// Size, unless 0, is the field's fixed size. Such a field has no terminator.
	Size int
	// Limit is the most that the field may hold under RunOn; 0 is no limit.
	Limit int
}
