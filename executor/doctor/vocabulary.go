package doctor

import (
	"fmt"
	"strconv"
	"strings"

	"copyinto/executor/format/sniff"
	"copyinto/grammar"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan"
	"copyinto/planner/value/charset"
)

// setting is an option with its value as SQL; "" for a bare name.
type setting struct{ name, value string }

// vocabulary is how one statement says things about its files. What it cannot say is nil, or gives nil.
type vocabulary struct {
	// set places an option that describes the files.
	set func(name, value string) edit

	skip        func(records int) []setting
	stopAt      func(record int64) []setting
	delimiter   func(text string) []setting
	lineEnding  func(text string) []setting
	quote       func(text string) []setting
	encoding    func(charset string) []setting
	compression func(name string) []setting
	fileType    func(*sniff.Sample) []setting
	nulls       func(texts []string) []setting

	escape, plainBackslash, trim, skipBlanks, logicalTypes, checks []setting
}

func wordsFor(stmt grammar.Statement) *vocabulary {
	switch stmt.(type) {
	case nil:
		return &vocabulary{}
	case *grammar.CopyInto:
		return &snowflakeWords
	case *grammar.BulkInsert:
		return &bulkInsertWords
	case *grammar.FabricCopy:
		return &fabricWords
	}
	return &rowsetWords
}

func one(name, value string) []setting { return []setting{{name, value}} }

func snowflakeText(name string) func(string) []setting {
	return func(text string) []setting {
		return one(name, strings.NewReplacer("\t", `\t`, "\r", `\r`, "\n", `\n`, "\x01", `\x01`, "\x1f", `\x1f`).Replace(grammar.Quote(dialect.Snowflake, text)))
	}
}

var snowflakeWords = vocabulary{
	set:         setFormat,
	skip:        func(records int) []setting { return one("SKIP_HEADER", strconv.Itoa(records)) },
	delimiter:   snowflakeText("FIELD_DELIMITER"),
	lineEnding:  snowflakeText("RECORD_DELIMITER"),
	quote:       snowflakeText("FIELD_OPTIONALLY_ENCLOSED_BY"),
	encoding:    snowflakeText("ENCODING"),
	compression: func(name string) []setting { return one("COMPRESSION", name) },
	nulls: func(texts []string) []setting {
		quoted := make([]string, len(texts))
		for i, text := range texts {
			quoted[i] = grammar.Quote(dialect.Snowflake, text)
		}
		return one("NULL_IF", "("+strings.Join(quoted, ", ")+")")
	},
	escape:         one("ESCAPE", `'\\'`),
	plainBackslash: one("ESCAPE_UNENCLOSED_FIELD", "NONE"),
	trim:           one("TRIM_SPACE", "TRUE"),
	skipBlanks:     one("SKIP_BLANK_LINES", "TRUE"),
	logicalTypes:   one("USE_LOGICAL_TYPE", "TRUE"),
}

// terminator spells a T-SQL terminator. Hexadecimal means the same on every platform, where \n does not.
func terminator(name string) func(string) []setting {
	return func(text string) []setting {
		switch {
		case text == "\t":
			return one(name, `'\t'`)
		case text[0] < ' ':
			return one(name, fmt.Sprintf("'0x%x'", text))
		}
		return one(name, grammar.Quote(dialect.SQLServer, text))
	}
}

func firstRow(records int) []setting { return one("FIRSTROW", strconv.Itoa(records+1)) }

func lastRowAt(record int64) []setting { return one("LASTROW", strconv.FormatInt(record, 10)) }

func fieldQuote(text string) []setting {
	return one("FIELDQUOTE", grammar.Quote(dialect.SQLServer, text))
}

func codePage(name string) []setting {
	if strings.HasPrefix(name, "UTF16") {
		return one("DATAFILETYPE", "'widechar'")
	}
	return one("CODEPAGE", "'"+charset.CodePage(name)+"'")
}

func tsqlFileType(name string) func(*sniff.Sample) []setting {
	return func(sample *sniff.Sample) []setting {
		return one(name, map[plan.FileType]string{plan.Delimited: "'CSV'", plan.JSON: "'JSONL'", plan.Parquet: "'PARQUET'"}[sample.Type])
	}
}

var bulkInsertWords = vocabulary{
	set: setOption, skip: firstRow, stopAt: lastRowAt, encoding: codePage,
	delimiter: terminator("FIELDTERMINATOR"), lineEnding: terminator("ROWTERMINATOR"),
	quote: func(text string) []setting {
		if text == `"` {
			return one("FORMAT", "'CSV'")
		}
		return append(one("FORMAT", "'CSV'"), fieldQuote(text)...)
	},
	checks: one("CHECK_CONSTRAINTS", ""),
}

var fabricWords = vocabulary{
	set: setOption, skip: firstRow, quote: fieldQuote, fileType: tsqlFileType("FILE_TYPE"), lineEnding: terminator("ROWTERMINATOR"),
	delimiter: func(text string) []setting {
		if len(text) > 1 {
			return append(terminator("FIELDTERMINATOR")(text), setting{"PARSER_VERSION", "'1.0'"})
		}
		return terminator("FIELDTERMINATOR")(text)
	},
	encoding: func(charset string) []setting {
		if strings.HasPrefix(charset, "UTF16") {
			return one("ENCODING", "'UTF16'")
		}
		return nil
	},
	compression: func(name string) []setting { return one("COMPRESSION", "'"+name+"'") },
}

var rowsetWords = vocabulary{
	set: setOption, skip: firstRow, stopAt: lastRowAt, quote: fieldQuote, encoding: codePage, fileType: tsqlFileType("FORMAT"),
	delimiter: terminator("FIELDTERMINATOR"), lineEnding: terminator("ROWTERMINATOR"),
	compression: func(name string) []setting { return one("DATA_COMPRESSION", "'"+name+"'") },
	escape:      one("ESCAPECHAR", `'\'`),
}

// say applies one of a vocabulary's functions, which may be nil.
func say[T any](word func(T) []setting, argument T) []setting {
	if word == nil {
		return nil
	}
	return word(argument)
}

// option proposes settings that describe the files; nothing when the statement has none for this.
func (c *clues) option(cause string, settings []setting) remedy {
	return optionFix(cause, c.words.set, settings)
}

func optionFix(cause string, set func(name, value string) edit, settings []setting) remedy {
	if len(settings) == 0 {
		return nil
	}
	f := &fix{cause: cause}
	var spelled []string
	for _, s := range settings {
		spelled, f.edits = append(spelled, spell(s.name, s.value)), append(f.edits, set(s.name, s.value))
	}
	f.change = strings.Join(spelled, ", ")
	return remedy{f}
}
