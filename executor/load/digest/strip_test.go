package digest

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestStripCountsEachRowInItsCell(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, length := range []int64{1, stripCells, stripCells + 1, 12_345, 1 << 40} {
		rows := []int64{1, length}
		for range 500 {
			rows = append(rows, 1+random.Int64N(length))
		}
		slices.Sort(rows)
		var strip Strip
		for _, row := range rows {
			strip.Add(row)
		}
		want := make([]int64, (length+strip.Width-1)/strip.Width)
		for _, row := range rows {
			want[(row-1)/strip.Width]++
		}
		if !slices.Equal(strip.Cells, want) || len(want) > stripCells {
			t.Errorf("%d rows: got %v, want %v", length, strip.Cells, want)
		}
	}
}
