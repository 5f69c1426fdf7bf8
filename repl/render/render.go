// Package render writes result sets. Every format streams, so memory does not grow with the result.
package render

import (
	"bufio"
	"fmt"

	"copyinto/planner/value"
	"copyinto/planner/value/rows"
)

// Style is how results are shown.
type Style struct {
	Format string
	// Terminal is set when the results go to one.
	Terminal bool
	// Width, when set, gives the columns that a table must fit in; 0 is no limit.
	Width func() int
	// MaxRows, when set, cuts the formats that are meant for people, and counts the rest.
	MaxRows int64
	// InStep reads no row before the last is written, so a query's messages always fall at the same places among its
	// rows.
	InStep bool
}

// writer is one format. Write errors stay in the buffer, which reports them on every later write.
type writer interface {
	row([]value.Value) error
	end() error
}

type format struct {
	name      string
	forPeople bool
	open      func(output) (writer, error)
}

var formats = []format{
	{"table", true, newTable},
	{"csv", false, newCSV},
	{"json", false, newJSONArray},
	{"jsonl", false, newJSONLines},
	{"markdown", false, newMarkdown},
	{"vertical", true, newVertical},
}

// Formats lists the formats' names.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// output is what every format starts from.
type output struct {
	*bufio.Writer
	Style
	columns  []rows.Column
	settings value.Settings
}

// Show writes the rows, closes the cursor and returns how many there were.
func (s Style) Show(
	w *bufio.Writer, columns []rows.Column, cursor rows.Cursor, settings value.Settings,
) (int64, error) {
	if !s.InStep {
		cursor = rows.Ahead(cursor)
	}
	defer cursor.Close()
	chosen := formats[0]
	for _, f := range formats {
		if f.name == s.Format {
			chosen = f
		}
	}
	out, err := chosen.open(output{w, s, columns, settings})
	if err != nil {
		return 0, err
	}
	var count, hidden int64
	err = rows.Each(cursor, func(row []value.Value) error {
		count++
		if chosen.forPeople && s.MaxRows > 0 && count > s.MaxRows {
			hidden++
			return nil
		}
		return out.row(row)
	})
	if err != nil {
		return count, err
	}
	err = out.end()
	if hidden > 0 {
		fmt.Fprintf(w, "%d rows, %d not shown; .maxrows 0 shows them all\n", count, hidden)
	}
	return count, err
}

// endLine writes a line that was built in the writer's available buffer.
func (o output) endLine(line []byte) error {
	_, err := o.Write(append(line, '\n'))
	return err
}

func (o output) print(text string) error {
	_, err := o.WriteString(text)
	return err
}
