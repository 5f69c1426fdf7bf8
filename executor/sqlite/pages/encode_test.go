package pages

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"copyinto/planner/value"
)

// The texts have every short length, and some change the size of their row's header.
func TestRecordsComeBackWhateverRowsPrecedeThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := strings.Repeat("abcdefghijklmnopqrstuvwxyz", 400)
	var records Records
	for range 300 {
		records.Reset()
		longest := [...]int{20, 60, len(letters)}[random.IntN(3)]
		width := 1 + random.IntN(140)
		grid := value.Grid{Rows: 12, Width: width, Stride: width + 1}
		for range grid.Rows * grid.Stride {
			text := letters[:random.IntN(1+longest>>random.IntN(3))]
			choices := [...]value.Value{
				value.Null, value.OfInt(int64(random.Uint64()) >> random.IntN(64)), value.OfReal(random.NormFloat64()),
				value.OfText(text), value.OfBlob([]byte(text)),
			}
			grid.Values = append(grid.Values, choices[random.IntN(len(choices))])
		}
		texts := records.Add(grid.Slice(0, 5)) | records.Add(grid.Slice(5, grid.Rows))
		for i := range grid.Rows {
			if !slices.Equal(Decode(nil, records.At(i)), grid.Row(i)) {
				t.Fatalf("row %d of %d fields does not come back", i, width)
			}
			for field, v := range grid.Row(i) {
				if v.Class() >= value.TextClass && !texts.MayHave(field) {
					t.Fatalf("field %d holds text unannounced", field)
				}
			}
		}
	}
}

func BenchmarkRecords(b *testing.B) {
	number := func() value.Value { return value.OfInt(rand.Int64N(1e6)) }
	text := func() value.Value { return value.OfText(strings.Repeat("x", 4+rand.IntN(30))) }
	for name, columns := range map[string][]func() value.Value{
		"numbers": {number, number, number, number, number, number, number, number, number, number},
		"narrow":  {number, number, text},
		"text":    {number, text, text, text},
	} {
		b.Run(name, func(b *testing.B) {
			const rows = 4096
			grid := value.Grid{Rows: rows, Width: len(columns), Stride: len(columns)}
			for i := range rows * len(columns) {
				grid.Values = append(grid.Values, columns[i%len(columns)]())
			}
			var records Records
			for b.Loop() {
				records.Reset()
				for from := 0; from < rows; from += 256 {
					records.Add(grid.Slice(from, from+256))
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
