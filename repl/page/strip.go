package page

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"copyinto/executor/load/digest"
)

// The strip's own units, which the page stretches to its width.
const (
	stripWidth  = 1000
	stripHeight = 24
	// A single bad row among millions must still show.
	thinnestMark, lowestMark = 2, 8
)

// stripView draws a file from its first row to its last. A mark is as tall as the share of its rows that are bad.
type stripView struct{ Path, Description string }

func viewOfStrip(strip digest.Strip, rows int64) *stripView {
	rows = max(rows, 1)
	var path strings.Builder
	var first, last int64
	for i, count := range strip.Cells {
		if count == 0 {
			continue
		}
		start := min(int64(i)*strip.Width, rows-1)
		end := min(start+strip.Width, rows)
		left := min(start*stripWidth/rows, stripWidth-thinnestMark)
		width := max(end*stripWidth/rows-left, thinnestMark)
		height := lowestMark + (stripHeight-lowestMark)*min(count, end-start)/(end-start)
		fmt.Fprintf(&path, "M%d %dh%dv-%dH%dz", left, stripHeight, width, height, left)
		if last == 0 {
			first = start + 1
		}
		last = end
	}
	description := fmt.Sprintf("The bad rows lie within rows %s to %s", humanize.Comma(first), humanize.Comma(last))
	return &stripView{path.String(), description}
}
