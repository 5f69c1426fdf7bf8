package rows

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"copyinto/planner/value"
)

// rowAt has every class of value, and is now and then far longer than a batch.
func rowAt(n int) []value.Value {
	text := strconv.Itoa(n) + "\x00\xff"
	if n%3000 == 7 {
		text = strings.Repeat(text, 2*batchSize)
	}
	return []value.Value{
		value.OfText(text), value.Null, value.OfInt(math.MinInt64 + int64(n)), value.OfReal(-1 / float64(n)),
		value.OfText(""), value.OfBlob([]byte{}), value.OfBlob([]byte{byte(n)}),
	}
}

// counting gives rows whose text is in one reused buffer, and then calls fail.
type counting struct {
	next, end int
	fail      func() error
	buffer    []byte
	closed    bool
}

func (c *counting) Next() ([]value.Value, error) {
	if c.next == c.end {
		return nil, c.fail()
	}
	row := rowAt(c.next)
	c.next, c.buffer = c.next+1, append(c.buffer[:0], row[0].Text()...)
	row[0] = value.OfText(value.Alias(c.buffer))
	return row, nil
}

func (c *counting) Close() error {
	c.closed = true
	return nil
}

func TestAheadGivesEveryRowBeforeAFailure(t *testing.T) {
	returns := func() error { return errors.New("broken") }
	panics := func() error { panic("broken") }
	for _, fail := range []func() error{returns, panics} {
		for _, n := range []int{0, 3, 8, 20_000} {
			seen := 0
			err := Each(Ahead(&counting{end: n, fail: fail}), func(row []value.Value) error {
				if !slices.Equal(row, rowAt(seen)) {
					return errors.New("a wrong row")
				}
				seen++
				return nil
			})
			if err == nil || !strings.HasSuffix(err.Error(), "broken") || seen != n {
				t.Errorf("%d rows: saw %d, then %v", n, seen, err)
			}
		}
	}
}

func TestAheadStopsReadingWhenClosed(t *testing.T) {
	source := &counting{end: -1}
	c := Ahead(source)
	if _, err := c.Next(); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(c.Close(), c.Close()); err != nil || !source.closed || source.next > batches*3000 {
		t.Errorf("got %v after %d rows", err, source.next)
	}
}
