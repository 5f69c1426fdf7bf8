package snowflake

import (
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/option"
	"copyinto/planner/value/charset"
)

type formatEntry = option.Entry[Format]

// flag is an option that is TRUE or FALSE.
func flag[T any](name, byDefault, doc string, set func(t *T, on bool)) option.Entry[T] {
	return option.Entry[T]{Name: name, Takes: option.Boolean, Default: byDefault, Doc: doc,
		Apply: func(t *T, v option.Value) { set(t, v.Bool()) }}
}

func model(name, of string, field func(*Format) *string) formatEntry {
	takes := option.Either(option.Text, option.Keyword("AUTO"))
	takes.Description = "a format model in quotes, or AUTO"
	return formatEntry{
		Name:    name,
		Takes:   takes,
		Default: "AUTO",
		Doc:     "How " + of + " are written; AUTO defers to the session",
		Apply: func(f *Format, v option.Value) {
			if !strings.EqualFold(v.Text, "AUTO") {
				*field(f) = v.Text
			}
		},
	}
}

var (
	fileTypes = option.Choice("CSV", "JSON", "PARQUET", "AVRO", "ORC", "XML")
	codecs    = []string{"GZIP", "BZ2", "BROTLI", "ZSTD", "DEFLATE", "RAW_DEFLATE", "NONE"}
)

// The options that several types share.
var (
	typeOption = formatEntry{
		Name:    "TYPE",
		Takes:   fileTypes,
		Default: "CSV",
		Doc:     "The kind of file. ORC is not supported",
		Apply:   func(f *Format, v option.Value) { f.Type = plan.FileType(v.Text) },
	}
	compressionOption = formatEntry{
		Name:    "COMPRESSION",
		Takes:   option.Choice(append([]string{"AUTO"}, codecs...)...),
		Default: "AUTO",
		Doc:     "AUTO goes by a file's content, and unloads with gzip",
		Apply:   func(f *Format, v option.Value) { f.Compression = v.Text },
	}
	dateOption      = model("DATE_FORMAT", "dates", func(f *Format) *string { return &f.dateFormat })
	timeOption      = model("TIME_FORMAT", "times", func(f *Format) *string { return &f.timeFormat })
	timestampOption = model("TIMESTAMP_FORMAT", "timestamps", func(f *Format) *string { return &f.timestampFormat })
	binaryOption    = formatEntry{Name: "BINARY_FORMAT", Takes: option.Choice("HEX", "BASE64", "UTF8", "UTF-8"),
		Default: "HEX", Doc: "How binary values are written",
		Apply: func(f *Format, v option.Value) { f.binaryFormat = strings.ReplaceAll(v.Text, "-", "") }}
	trimOption = flag("TRIM_SPACE", "FALSE", "Strips white space around a value",
		func(f *Format, on bool) { f.TrimSpace = on })
	nullIfOption = formatEntry{Name: "NULL_IF", Takes: option.Texts, Otherwise: `('\\N')`,
		Doc:   "Values that load as NULL. The first one stands for NULL in an unload",
		Apply: func(f *Format, v option.Value) { f.NullIf = v.Texts() }}
	replaceOption = flag("REPLACE_INVALID_CHARACTERS", "FALSE",
		"Turns invalid bytes into U+FFFD instead of rejecting the row",
		func(f *Format, on bool) { f.ReplaceInvalid = on })
	ignoreOption = flag("IGNORE_UTF8_ERRORS", "FALSE", "Another name for REPLACE_INVALID_CHARACTERS",
		func(f *Format, on bool) { f.ReplaceInvalid = f.ReplaceInvalid || on })
	markOption = flag("SKIP_BYTE_ORDER_MARK", "TRUE", "Drops a byte-order mark at the start of a file",
		func(f *Format, on bool) { f.KeepByteOrderMark = !on })
	extensionOption = formatEntry{Name: "FILE_EXTENSION", Doc: "The extension of unloaded files",
		Takes: option.Either(option.Text, option.Keyword("NONE", "NULL")),
		Apply: func(f *Format, v option.Value) {
			if v.InQuotes() && v.Text != "" && !strings.EqualFold(v.Text, "NONE") {
				f.extension = "." + strings.TrimPrefix(v.Text, ".")
			}
		}}
)

var csvOptions = option.Table[Format]{Owner: "CSV", Errors: formatErrors, Entries: []formatEntry{
	typeOption,
	{Name: "RECORD_DELIMITER", Takes: delimiter, Default: `'\n'`, Doc: "Ends a record. A line feed also takes CRLF",
		Apply: func(f *Format, v option.Value) { f.Delimited.RowTerminators = rowTerminators(v.Text) }},
	{Name: "FIELD_DELIMITER", Takes: delimiter, Default: "','", Doc: "Ends a field",
		Apply: func(f *Format, v option.Value) { f.Delimited.FieldTerminator = v.Text }},
	extensionOption,
	{Name: "SKIP_HEADER", Takes: option.IntAtLeast(0), Default: "0", Doc: "Skips this many physical lines",
		Apply: func(f *Format, v option.Value) { f.Delimited.SkipLines = v.Int() }},
	flag("PARSE_HEADER", "FALSE", "Takes names from the first row, for MATCH_BY_COLUMN_NAME and INFER_SCHEMA",
		func(f *Format, on bool) { f.Delimited.Header = on }),
	dateOption, timeOption, timestampOption, binaryOption,
	{Name: "ESCAPE", Takes: oneByte, Default: "NONE", Doc: "Makes a quote literal inside an enclosed field",
		Apply: func(f *Format, v option.Value) { f.Delimited.Escape = v.Text }},
	{
		Name:    "ESCAPE_UNENCLOSED_FIELD",
		Takes:   oneByte,
		Default: `'\\'`,
		Doc:     "Makes a delimiter, or itself, literal outside quotes",
		Apply:   func(f *Format, v option.Value) { f.Delimited.EscapeUnquoted = v.Text },
	},
	trimOption,
	{
		Name: "FIELD_OPTIONALLY_ENCLOSED_BY",
		Takes: characters(`'"', '''' or NONE`, func(text string) bool {
			return text == "" || text == `"` || text == "'"
		}),
		Default: "NONE",
		Doc:     "The quote that may enclose a field. Without it quotes are data",
		Apply:   func(f *Format, v option.Value) { f.Delimited.Quote = v.Text },
	},
	nullIfOption, compressionOption,
	flag("ERROR_ON_COLUMN_COUNT_MISMATCH", "TRUE", "FALSE drops surplus fields and fills missing ones with NULL",
		func(f *Format, on bool) { f.anyWidth = !on }),
	{
		Name:         "VALIDATE_UTF8",
		Takes:        option.Boolean,
		Default:      "TRUE",
		NotSupported: "text is always checked; use REPLACE_INVALID_CHARACTERS",
	},
	flag("SKIP_BLANK_LINES", "FALSE", "Passes over blank lines instead of rejecting them",
		func(f *Format, on bool) { f.Delimited.SkipBlankLines = on }),
	replaceOption,
	flag("EMPTY_FIELD_AS_NULL", "TRUE", "FALSE loads an empty field as an empty string",
		func(f *Format, on bool) { f.Delimited.EmptyIsText = !on }),
	markOption,
	{Name: "ENCODING", Takes: option.Name, Default: "UTF8", Doc: "The files' character set", Check: checkEncoding,
		Apply: func(f *Format, v option.Value) { f.Encoding = v.Text }},
	flag("MULTI_LINE", "TRUE", "FALSE rejects a record with a record delimiter inside a field",
		func(f *Format, on bool) { f.Delimited.SingleLine = !on }),
}}

var jsonOptions = option.Table[Format]{Owner: "JSON", Errors: formatErrors, Entries: []formatEntry{
	typeOption, extensionOption, dateOption, timeOption, timestampOption, binaryOption,
	trimOption, nullIfOption, compressionOption,
	flag("ENABLE_OCTAL", "FALSE", "Reads a number with a leading zero as octal",
		func(f *Format, on bool) { f.JSON.EnableOctal = on }),
	flag("ALLOW_DUPLICATE", "FALSE", "Keeps the last of repeated keys instead of rejecting the record",
		func(f *Format, on bool) { f.JSON.AllowDuplicate = on }),
	flag("STRIP_OUTER_ARRAY", "FALSE", "Makes each element of a top-level array a record",
		func(f *Format, on bool) { f.JSON.StripOuterArray = on }),
	flag("STRIP_NULL_VALUES", "FALSE", "Removes null members at any depth",
		func(f *Format, on bool) { f.JSON.StripNullValues = on }),
	replaceOption,
	ignoreOption,
	markOption,
	flag("MULTI_LINE", "TRUE", "FALSE rejects a record that spans lines",
		func(f *Format, on bool) { f.JSON.Lines = !on }),
}}

var parquetOptions = option.Table[Format]{Owner: "PARQUET", Errors: formatErrors, Entries: []formatEntry{
	typeOption, trimOption, nullIfOption,
	{Name: "COMPRESSION", Takes: option.Choice("AUTO", "SNAPPY", "GZIP", "LZO", "NONE"), Default: "AUTO",
		Doc:   "A load reads whatever the file declares; an unload writes Snappy or NONE",
		Apply: func(f *Format, v option.Value) { f.Compression = v.Text }},
	{Name: "SNAPPY_COMPRESSION", Takes: option.Boolean, Doc: "FALSE is another way to write COMPRESSION = NONE",
		Apply: func(f *Format, v option.Value) {
			if !v.Bool() {
				f.Compression = "NONE"
			}
		}},
	flag("BINARY_AS_TEXT", "TRUE", "Reads a column with no logical type as text",
		func(f *Format, on bool) { f.Parquet.BinaryAsText = on }),
	replaceOption,
	flag("USE_LOGICAL_TYPE", "FALSE", "Reads times by their logical type. Only `--exact` ever does otherwise",
		func(f *Format, on bool) { f.Parquet.UseLogicalType = on }),
	flag("USE_VECTORIZED_SCANNER", "FALSE", "Shows null members, reads maps as objects, and implies logical types",
		func(f *Format, on bool) {
			if on {
				f.Parquet = plan.ParquetFormat{UseLogicalType: true, Vectorized: true}
			}
		}),
}}

var avroOptions = option.Table[Format]{Owner: "AVRO", Errors: formatErrors, Entries: []formatEntry{
	typeOption, trimOption, nullIfOption,
	{
		Name:    "COMPRESSION",
		Takes:   option.Choice("AUTO", "GZIP", "BROTLI", "ZSTD", "DEFLATE", "RAW_DEFLATE", "NONE"),
		Default: "AUTO",
		Doc:     "That of the file as a whole. The file names the codec of its blocks",
		Apply:   compressionOption.Apply,
	},
	replaceOption,
}}

var xmlOptions = option.Table[Format]{Owner: "XML", Errors: formatErrors, Entries: []formatEntry{
	typeOption, compressionOption, replaceOption, ignoreOption,
	flag("PRESERVE_SPACE", "FALSE", "Keeps the white space around an element's text",
		func(f *Format, on bool) { f.XML.PreserveSpace = on }),
	flag("STRIP_OUTER_ELEMENT", "FALSE", "Makes each element within the outermost a record",
		func(f *Format, on bool) { f.XML.StripOuterElement = on }),
	{
		Name:     "DISABLE_SNOWFLAKE_DATA",
		Takes:    option.Boolean,
		Default:  "FALSE",
		NoEffect: "a SnowflakeData element loads as any other",
	},
	flag("DISABLE_AUTO_CONVERT", "FALSE", "Keeps numbers and booleans as text",
		func(f *Format, on bool) { f.XML.KeepText = on }),
	markOption,
}}

var formatOptions = map[plan.FileType]*option.Table[Format]{
	plan.Delimited: &csvOptions, plan.JSON: &jsonOptions, plan.Parquet: &parquetOptions,
	plan.Avro: &avroOptions, plan.XML: &xmlOptions,
}

func checkEncoding(v option.Value) error {
	if charset.Lookup(v.Text) != nil {
		return nil
	}
	return diag.NotSupported.New("the encoding " + v.Text).WithHint(diag.DidYouMean(v.Text, charset.Names()))
}
