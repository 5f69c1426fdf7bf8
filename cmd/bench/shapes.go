package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// column is a kind of column: its type in each program, and how to make a field of it.
type column struct {
	snowflake, tsql, duckdb, sqlite string
	field                           func(out []byte, r *rand.Rand) []byte
}

var (
	asciiWords   = strings.Fields("order parcel north invoice harbour steel quick ledger maple transit delta window")
	foreignWords = strings.Fields("Müller façade 東京都 Ελλάδα naïve Москва señor 데이터 Øresund żółć قاهرة crème")
)

var (
	// id is the first column of every shape: a number from 1 to the count of rows, which the checks add up.
	id      = column{"INT", "bigint", "BIGINT", "INTEGER", nil}
	integer = column{"INT", "int", "INTEGER", "INTEGER", func(out []byte, r *rand.Rand) []byte {
		return strconv.AppendInt(out, r.Int64N(1_000_000), 10)
	}}
	float = column{"FLOAT", "float", "DOUBLE", "REAL", func(out []byte, r *rand.Rand) []byte {
		return strconv.AppendFloat(out, r.Float64()*1000, 'f', 2, 64)
	}}
	price = column{"NUMBER(12,2)", "decimal(12,2)", "DECIMAL(12,2)", "NUMERIC", func(out []byte, r *rand.Rand) []byte {
		return strconv.AppendFloat(out, r.Float64()*100_000, 'f', 2, 64)
	}}
	wideDecimal = column{"NUMBER(38,10)", "decimal(38,10)", "DECIMAL(38,10)", "TEXT",
		func(out []byte, r *rand.Rand) []byte {
			return fmt.Appendf(out, "%d.%010d", r.Int64(), r.Int64N(1e10))
		}}
	longInteger = column{"INT", "bigint", "BIGINT", "INTEGER", func(out []byte, r *rand.Rand) []byte {
		return strconv.AppendInt(out, r.Int64N(1e16), 10)
	}}
	longFloat = column{"FLOAT", "float", "DOUBLE", "REAL", func(out []byte, r *rand.Rand) []byte {
		return strconv.AppendFloat(out, r.NormFloat64()*100, 'f', -1, 64)
	}}
	truth = column{"BOOLEAN", "bit", "BOOLEAN", "INTEGER", func(out []byte, r *rand.Rand) []byte {
		return strconv.AppendInt(out, r.Int64N(2), 10)
	}}
	guid = column{"VARCHAR(36)", "uniqueidentifier", "UUID", "TEXT", func(out []byte, r *rand.Rand) []byte {
		return fmt.Appendf(out, "%08x-%04x-%04x-%04x-%012x",
			r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), r.Int64N(1<<48))
	}}
	instant   = column{"TIMESTAMP_TZ", "datetimeoffset", "TIMESTAMPTZ", "TEXT", moment(time.RFC3339)}
	date      = column{"DATE", "date", "DATE", "TEXT", moment(time.DateOnly)}
	timestamp = column{"TIMESTAMP_NTZ", "datetime2(6)", "TIMESTAMP", "TEXT", moment(time.DateTime)}
	word      = text(asciiWords, 1, "")
	quoted    = text(asciiWords, 4, " ", " ", " ", " ", " ", " ", ", ", ` "" `)
	multiline = text(asciiWords, 5, " ", " ", " ", ", ", "\n")
	foreign   = text(foreignWords, 3, " ")
)

func moment(layout string) func([]byte, *rand.Rand) []byte {
	return func(out []byte, r *rand.Rand) []byte {
		return time.Unix(1e9+r.Int64N(8e8), 0).UTC().AppendFormat(out, layout)
	}
}

// text is a column of words. It is quoted when it has several.
func text(words []string, count int, gaps ...string) column {
	return column{"VARCHAR(100)", "varchar(100)", "VARCHAR", "TEXT", func(out []byte, r *rand.Rand) []byte {
		if count == 1 {
			return append(out, words[r.IntN(len(words))]...)
		}
		out = append(out, '"')
		for i := range count {
			if i > 0 {
				out = append(out, gaps[r.IntN(len(gaps))]...)
			}
			out = append(out, words[r.IntN(len(words))]...)
		}
		return append(out, '"')
	}}
}

func mostlyNull(c column) column {
	field := c.field
	c.field = func(out []byte, r *rand.Rand) []byte {
		if r.IntN(10) > 0 {
			return out
		}
		return field(out, r)
	}
	return c
}

// packing is how a shape's rows are laid out in files.
type packing uint8

const (
	plain packing = iota
	crlf
	utf16
	gzipped
	jsonLines
	jsonArray
	parquet
	avroBlocks
	xmlElements
	smallFiles
)

// shape is a kind of input.
type shape struct {
	name    string
	columns []column
	// rows is the number of rows at scale 1, which makes about 200 MB.
	rows    int
	packing packing
	// badPercent of the rows have text in their first column or, in a keyed shape, break a constraint.
	badPercent int
	// shuffled rows have their ids in no order.
	shuffled bool
	// keyed rows end with the key of one of parentCount parents.
	keyed bool
	// withoutDuckDB spares the minutes that DuckDB takes to read millions of 29-digit decimals,
	// and the extension that it would fetch to read Avro.
	withoutDuckDB bool
}

func (s shape) as(name string, p packing) shape {
	s.name, s.packing = name, p
	return s
}

func (s shape) withBadRows(percent int) shape {
	s.name, s.badPercent = fmt.Sprintf("%d%% bad rows", percent), percent
	return s
}

// isDelimited reports whether the files are CSV, however packed.
func (s shape) isDelimited() bool {
	return !slices.Contains([]packing{jsonLines, jsonArray, parquet, avroBlocks, xmlElements}, s.packing)
}

func repeated(times int, columns ...column) []column {
	all := []column{id}
	for range times {
		all = append(all, columns...)
	}
	return all
}

var (
	numbers = shape{name: "numbers", rows: 3_000_000, columns: repeated(3, integer, integer, float)}
	mixed   = shape{
		name: "text, decimals, dates", rows: 2_000_000,
		columns: repeated(1, quoted, word, price, price, date, timestamp),
	}
	events = shape{
		name: "UUIDs, long numbers, flags", rows: 1_800_000,
		columns: repeated(1, guid, longInteger, longFloat, truth, instant), shuffled: true,
	}
	wideColumns = repeated(1, date, timestamp, wideDecimal, wideDecimal)
	shapes      = []shape{
		numbers,
		mixed,
		{name: "quoted line breaks", rows: 2_400_000, columns: repeated(2, multiline)},
		{name: "non-ASCII text", rows: 2_200_000, columns: repeated(3, foreign)},
		{name: "dates, wide decimals", rows: 2_000_000, columns: wideColumns, withoutDuckDB: true},
		{name: "dates, wide decimals, 2 MB", rows: 20_000, columns: wideColumns},
		events,
		{name: "3 columns", rows: 9_000_000, columns: repeated(1, integer, word)},
		{name: "300 columns", rows: 90_000, columns: repeated(100, integer, word, price)[:300]},
		{
			name: "mostly NULL", rows: 3_500_000,
			columns: repeated(10, mostlyNull(integer), mostlyNull(word), mostlyNull(date)),
		},
		mixed.as("CRLF", crlf),
		{name: "UTF-16", rows: 1_000_000, columns: mixed.columns, packing: utf16},
		mixed.as("gzip", gzipped),
		mixed.as("JSONL", jsonLines),
		mixed.as("JSON array", jsonArray),
		mixed.as("Parquet", parquet),
		nestedParquet,
		{name: "Avro", rows: mixed.rows, columns: mixed.columns, packing: avroBlocks, withoutDuckDB: true},
		mixed.as("10,000 files", smallFiles),
	}
)

// definition lists the columns for CREATE TABLE, with the types that pick chooses.
func (s shape) definition(pick func(column) string) string {
	parts := make([]string, len(s.columns))
	for i, c := range s.columns {
		parts[i] = fmt.Sprintf("c%d %s", i+1, pick(c))
	}
	return strings.Join(parts, ", ")
}
