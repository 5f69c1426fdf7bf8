package pages

import (
	"math/rand/v2"
	"strings"
	"testing"

	"copyinto/planner/value"
)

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
