package script

import (
	"strconv"

	"copyinto/executor/session"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// textSize is @@TEXTSIZE: the most bytes of a value of a (max) type that a client gets. It is -1 for no limit.
func (o *sessionOptions) textSize() int {
	const byDefault = 4096 // which 0 stands for
	size, err := strconv.Atoi(o.s.Scope.Parameters["TEXTSIZE"])
	switch {
	case err != nil, size < 0:
		return -1
	case size == 0:
		return byDefault
	}
	return size
}

// withinTextSize gives the rows of a result as the client is to get them.
func (o *sessionOptions) withinTextSize(result *session.Result) rows.Cursor {
	if o.s.Scope.Parameters["TEXTSIZE"] == "" {
		return result.Rows
	}
	cut := &cutCursor{Cursor: result.Rows, columns: result.Columns, size: o.textSize()}
	for i, c := range result.Columns {
		t := c.Type
		if (t.Kind == value.Text || t.Kind == value.Binary) && types.DeclaredLength(t) == 0 && !types.IsXML(t) {
			cut.unbounded = append(cut.unbounded, i)
		}
	}
	if cut.size < 0 || cut.unbounded == nil {
		return result.Rows
	}
	return cut
}

type cutCursor struct {
	rows.Cursor
	columns   []rows.Column
	unbounded []int
	size      int
	row       []value.Value
}

func (c *cutCursor) Next() ([]value.Value, error) {
	row, err := c.Cursor.Next()
	if err != nil {
		return nil, err
	}
	c.row = append(c.row[:0], row...)
	for _, i := range c.unbounded {
		if 2*len(row[i].Text()) > c.size { // no encoding is more than twice as long
			c.row[i] = c.cut(row[i], c.columns[i].Type)
		}
	}
	return c.row, nil
}

func (c *cutCursor) cut(v value.Value, t value.Type) value.Value {
	if t.Kind == value.Binary {
		return value.OfBlob(v.Blob()[:min(len(v.Blob()), c.size)])
	}
	size := c.size
	if t.Unit == value.UTF16Units {
		size -= size % 2
	}
	if encoded := convert.Encode(v.Text(), t); len(encoded) > size {
		return value.OfText(convert.Decode(encoded[:size], t))
	}
	return v
}
