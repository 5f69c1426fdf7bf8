package pages

import (
	"math"
	"slices"
	"strings"
	"testing"

	"copyinto/planner/value"
)

func TestRecordFollowsTheFileFormat(t *testing.T) {
	row := []value.Value{value.Null, value.OfInt(1), value.OfInt(-129), value.OfText("hi"), value.OfBlob([]byte{7})}
	want := []byte{6, 0, 9, 2, 17, 14, 0xff, 0x7f, 'h', 'i', 7}
	if got := AppendRecord(nil, row); !slices.Equal(got, want) {
		t.Errorf("got % x, want % x", got, want)
	}
}

// The prefixes of this row have every size of integer, and headers on both sides of 127 bytes.
func TestRecordsRoundTrip(t *testing.T) {
	row := []value.Value{value.OfReal(math.Inf(-1)), value.OfText(strings.Repeat("x", 70_000)), value.OfText("")}
	for shift := range 64 {
		row = append(row, value.OfInt(1<<shift), value.OfInt(1<<shift-1))
		row = append(row, value.OfInt(-1<<shift), value.OfInt(-1<<shift-1))
	}
	for n := 1; n <= len(row); n++ {
		want := slices.Clone(row[:n])
		record := AppendRecord(nil, want)
		if !slices.Equal(Decode(nil, record), want) || Field(record, n-1) != want[n-1] {
			t.Fatalf("%d fields do not come back", n)
		}
		want[n/2] = value.OfText(strings.Repeat("y", 100))
		if !slices.Equal(Replace(nil, record, n/2, want[n/2]), AppendRecord(nil, want)) {
			t.Fatalf("replacing one of %d fields gives another record", n)
		}
	}
}
