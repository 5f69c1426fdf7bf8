package tabular

import (
	"context"
	"io"
	"strconv"
	"sync"
	"unicode/utf8"

	"copyinto/executor/files"
	"copyinto/executor/format/record"
	"copyinto/grammar/diag"
	"copyinto/planner/plan"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/variant"
)

// The tokens that results and bulk copies have in common.
const (
	TokenColumns = 0x81
	TokenRow     = 0xD1
	TokenDone    = 0xFD
)

var (
	errColumnCount = &diag.Kind{Text: "INSERT BULK names {1} columns, and the client sends {2}"}
	errTooLong     = &diag.Kind{TSQL: diag.TSQL{
		Number: 4815, Level: 17, State: 1, Text: "Received an invalid column length from the bcp client for colid {1}.",
	}}
)

// Compile prepares to read a bulk copy, which has a column for each of the plan's fields.
func Compile(p *plan.Load) (record.Format, error) { return bulkFormat{p}, nil }

type bulkFormat struct{ plan *plan.Load }

// bulkColumn is a column as the client sends it, and its way into the table's.
type bulkColumn struct {
	Type
	cast *convert.Caster
	// hasPointer is set for text, ntext and image, whose values follow a pointer.
	hasPointer bool
}

type bulkReader struct {
	*Reader
	plan      *plan.Load
	columns   []bulkColumn
	blockSize int
	// rows and bytes count what has been cut.
	rows, bytes int64
	spare       sync.Pool
}

func (f bulkFormat) Open(_ context.Context, file *files.File, blockSize int) (record.Reader, error) {
	r := &bulkReader{Reader: newStreamReader(file.Sent()), plan: f.plan, blockSize: blockSize}
	r.spare.New = func() any { return &block{reader: r} }
	if !r.More() || r.Peek() != TokenColumns { // a copy of no rows need not have them
		return r, r.Err()
	}
	r.Byte()
	if count := r.Uint(2); count != len(f.plan.Fields) && r.Err() == nil {
		return nil, errColumnCount.New(strconv.Itoa(len(f.plan.Fields)), strconv.Itoa(count))
	}
	for i := range f.plan.Fields {
		if err := r.readColumn(f.plan.Fields[i].Type); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *bulkReader) readColumn(to value.Type) (err error) {
	const userTypeAndFlags = 4 + 2
	r.Bytes(userTypeAndFlags)
	c := bulkColumn{Type: r.ReadType(r.plan.Dialect)}
	c.hasPointer = c.code == codeText || c.code == codeNText || c.code == codeImage
	if c.hasPointer {
		r.Name(2) // the table's
	}
	r.Name(1) // the statement's names count, and not these
	if r.Err() != nil {
		return r.Err()
	}
	if c.SQL.Unit == value.CodePageBytes && to.Unit == value.CodePageBytes {
		c.SQL.CodePage = to.CodePage // FreeTDS encodes text for the column, but labels it with the database's collation
	}
	c.cast, err = convert.Cast(c.SQL, to, convert.Assign, r.plan.Settings)
	r.columns = append(r.columns, c)
	return err
}

// cell is a value's bytes in its block. start is -1 for NULL.
type cell struct{ start, end int32 }

const cellSize = 8

// Next copies out whole rows, and leaves their decoding to the workers.
func (r *bulkReader) Next() (record.Block, error) {
	b := r.spare.Get().(*block)
	*b = block{reader: r, data: b.data[:0], cells: b.cells[:0], before: r.rows}
	for len(b.data)+cellSize*len(b.cells) < r.blockSize && r.atRow() {
		for i := range r.columns {
			r.readCell(b, &r.columns[i])
		}
		b.rows++
	}
	r.rows, r.bytes = r.rows+int64(b.rows), r.bytes+int64(len(b.data))
	switch {
	case r.Err() != nil:
		return nil, r.Err()
	case b.rows == 0:
		return nil, io.EOF
	}
	return b, nil
}

// atRow reads the next token. FreeTDS ends without DONE. After one, the message's end is still awaited,
// since that is where a client takes the message back.
func (r *bulkReader) atRow() bool {
	if !r.More() {
		return false
	}
	switch token := r.Byte(); {
	case token == TokenRow && r.columns != nil:
		return true
	case token == TokenDone:
		const longestDone = 12
		for n := 0; n < longestDone && r.More(); n++ {
			r.Byte()
		}
		if r.More() {
			r.Fail("a bulk copy goes on after its end")
		}
	default:
		r.Fail("a bulk copy has the token 0x%02X where a row should start", token)
	}
	return false
}

func (r *bulkReader) readCell(b *block, c *bulkColumn) {
	start, isNull := len(b.data), false
	if c.hasPointer {
		const timestampSize = 8
		size := r.Uint(1)
		if isNull = size == 0; !isNull {
			r.Bytes(size + timestampSize)
		}
	}
	if !isNull {
		b.data, isNull = r.ReadValue(b.data, &c.Type)
	}
	if isNull {
		start = -1
	}
	b.cells = append(b.cells, cell{int32(start), int32(len(b.data))})
}

func (r *bulkReader) Progress() int64 { return r.bytes }

func (*bulkReader) Close() error { return nil }

// block holds the values of some rows, row by row.
type block struct {
	reader *bulkReader
	data   []byte
	cells  []cell
	// before counts the rows of earlier blocks.
	before int64
	// Of its rows, the pipeline is working on those from first up to next.
	rows, first, next int
}

func (b *block) Next(most int, _ *record.Troubles) int {
	b.first, b.next = b.next, min(b.next+most, b.rows)
	return b.next - b.first
}

func (b *block) bytesAt(row, field int) (raw []byte, isNull bool) {
	at := b.cells[row*len(b.reader.columns)+field]
	if at.start < 0 {
		return nil, true
	}
	return b.data[at.start:at.end:at.end], false
}

func (b *block) Fill(field int, c *record.Column) error {
	column := &b.reader.columns[field]
	c.Present = true
	for row := range b.next - b.first {
		raw, isNull := b.bytesAt(b.first+row, field)
		if isNull {
			continue
		}
		v, err := column.Decode(raw, c.Scratch)
		if column.isMislabelled(raw) {
			isGarbled := b.reader.plan.Fields[field].Type.Unit != value.UTF8Bytes
			if isGarbled {
				c.Note(row, fault.UTF8InCodePage)
			}
			if !isGarbled || !b.reader.plan.Settings.Exact {
				v = value.OfText(value.Alias(raw))
			}
		}
		switch {
		case column.framing == shortCounted && len(raw) > column.Size:
			err = errTooLong.New(strconv.Itoa(field + 1))
			c.Fail(row, fault.Fault{Kind: fault.Truncation, Value: b.show(column, v), Err: err})
		case err != nil && column.SQL.Kind == value.Decimal:
			v, _ = column.decode(raw, c.Scratch)
			c.Fail(row, fault.Fault{Kind: fault.Overflow, Value: b.show(column, v), Err: err})
		case err != nil:
			c.Fail(row, fault.Fault{Kind: fault.Conversion, Value: inHex(raw), Err: err})
		default:
			c.SetCast(row, column.cast, v)
		}
	}
	return nil
}

// isMislabelled reports whether a varchar holds UTF-8, although its collation has a code page.
func (c *bulkColumn) isMislabelled(raw []byte) bool {
	return c.SQL.Unit == value.CodePageBytes && !convert.IsASCII(value.Alias(raw)) && utf8.Valid(raw)
}

func inHex(raw []byte) string { return string(convert.AppendHex([]byte("0x"), raw)) }

func (b *block) show(c *bulkColumn, v value.Value) string {
	return string(convert.Display(c.SQL, b.reader.plan.Settings)(nil, v))
}

// Locate writes a row as JSON. A value that is none of its type's is given as its bytes.
func (b *block) Locate(index int) record.Place {
	text := []byte{'{'}
	for i := range b.reader.columns {
		column := &b.reader.columns[i]
		text = append(variant.AppendString(text, b.reader.plan.Fields[i].Name), ':')
		raw, isNull := b.bytesAt(index, i)
		v, _ := column.decode(raw, new([]byte))
		switch {
		case isNull:
			text = append(text, "null"...)
		case v.IsNull():
			text = variant.AppendString(text, inHex(raw))
		case column.SQL.Kind.IsExact():
			text = append(text, b.show(column, v)...)
		default:
			text = variant.AppendString(text, b.show(column, v))
		}
		text = append(text, ',')
	}
	return record.Place{Raw: variant.Close(text, '}'), Line: b.before + int64(index) + 1}
}

func (b *block) Release() { b.reader.spare.Put(b) }
