package console

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"copyinto/grammar/diag"
)

const (
	// usualWidth is that of a terminal which does not tell its own.
	usualWidth = 80
	// narrowestCell is as far as a column of a grid shrinks.
	narrowestCell = 12
	ellipsis      = "…"
)

// ruler measures text the same way in every locale.
var ruler = &runewidth.Condition{StrictEmojiNeutral: true}

func widthOr(measure func() int) int {
	if measure == nil || measure() <= 0 {
		return usualWidth
	}
	return measure()
}

// inLine is text as it may stand within one line.
func (c *Console) inLine(text string) string { return diag.Escape(c.Secrets.MaskMessage(text)) }

func keepStart(text string, width int) string { return ruler.Truncate(text, max(width, 1), ellipsis) }

func keepEnd(text string, width int) string {
	excess := ruler.StringWidth(text) - max(width, 1)
	if excess <= 0 {
		return text
	}
	return ruler.TruncateLeft(text, excess+1, ellipsis)
}

// keepBothEnds suits a message, which starts with a value and ends with what is wrong with it.
func keepBothEnds(text string, width int) string {
	if ruler.StringWidth(text) <= width {
		return text
	}
	start := ruler.Truncate(text, width/4, "")
	return start + keepEnd(text, width-ruler.StringWidth(start))
}

// column is how the cells of a grid's column are laid out.
type column struct {
	isNumber bool
	// cut is nil for a column that is never narrowed.
	cut func(text string, width int) string
}

var (
	numbers  = column{isNumber: true}
	names    = column{cut: keepEnd}
	messages = column{cut: keepBothEnds}
	words    = column{}
)

// grid lays out rows in columns, within a width if it can. A column that is empty takes no room.
func (c *Console) grid(columns []column, rows [][]string, indent string, width int) []string {
	const gap = "  "
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i := range row {
			row[i] = c.inLine(row[i])
			widths[i] = max(widths[i], ruler.StringWidth(row[i]))
		}
	}
	excess := len(indent) - len(gap) - width
	for _, w := range widths {
		if w > 0 {
			excess += w + len(gap)
		}
	}
	narrow(columns, widths, excess)
	lines := make([]string, len(rows))
	for n, row := range rows {
		var cells []string
		for i, cell := range row {
			switch {
			case widths[i] == 0:
			case columns[i].isNumber:
				cells = append(cells, ruler.FillLeft(cell, widths[i]))
			case columns[i].cut != nil:
				cells = append(cells, ruler.FillRight(columns[i].cut(cell, widths[i]), widths[i]))
			default:
				cells = append(cells, ruler.FillRight(cell, widths[i]))
			}
		}
		lines[n] = strings.TrimRight(indent+strings.Join(cells, gap), " ")
	}
	return lines
}

// narrow takes an excess from the widest columns that may be cut. The last of them counts double, as it matters least.
func narrow(columns []column, widths []int, excess int) {
	for ; excess > 0; excess-- {
		widest, most := -1, 0
		for i, width := range widths {
			weight := width
			if i == len(widths)-1 {
				weight *= 2
			}
			if columns[i].cut != nil && width > narrowestCell && weight > most {
				widest, most = i, weight
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

// wrap breaks text at its spaces. The first line starts with lead, and the others are indented as far.
func wrap(lead, text string, width int) string {
	indent := strings.Repeat(" ", ruler.StringWidth(lead))
	var out strings.Builder
	out.WriteString(lead)
	used := len(indent)
	for i, word := range strings.Split(text, " ") {
		size := ruler.StringWidth(word)
		switch {
		case i == 0:
		case used+1+size > width:
			out.WriteString("\n" + indent)
			used = len(indent)
		default:
			out.WriteByte(' ')
			used++
		}
		out.WriteString(word)
		used += size
	}
	return out.String()
}

// SharedFolder is the start that some files' names have in common, up to a slash.
func SharedFolder(files []string) string {
	if len(files) == 0 {
		return ""
	}
	parent := func(name string) string { return name[:strings.LastIndexAny(name, `/\`)+1] }
	folder := parent(files[0])
	for _, name := range files[1:] {
		for !strings.HasPrefix(name, folder) {
			folder = parent(folder[:len(folder)-1])
		}
	}
	return folder
}
