package grammar

import (
	"strconv"
	"strings"
	"testing"

	"copyinto/grammar/dialect"
)

func TestParseAheadKeepsOrderAndStopsWithItsCaller(t *testing.T) {
	const count, faulty = 3000, 1500
	var script strings.Builder
	for i := range count {
		script.WriteString("INSERT INTO t VALUES (" + strconv.Itoa(i) + ")")
		if i == faulty {
			script.WriteString(")")
		}
		script.WriteString(";\n")
	}
	for _, last := range []int{0, faulty, count - 1} {
		pieces, n := split(t, &Splitter{}, script.String()), 0
		for piece, list := range ParseAhead(dialect.Snowflake, pieces, MaxBytes) {
			holdsNumber := list == nil || list[0].(*Insert).Values.Rows[0][0].(*Literal).Text == strconv.Itoa(n)
			if piece.Source.Line != n || (list == nil) != (n == faulty) || !holdsNumber {
				t.Fatalf("statement %d is %q, parsed as %v", n, piece.Source.Text, list)
			}
			n++
			if n > last {
				break
			}
		}
		clear(pieces)
		if n != last+1 { // the race detector sees if they are still being read
			t.Errorf("%d statements came, not %d", n, last+1)
		}
	}
}

func TestAPanicAheadReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	for range ahead(func(func(int, int) bool) { panic("broken") }, func(int, int) int { return 1 }) {
		t.Error("an item came")
	}
}
