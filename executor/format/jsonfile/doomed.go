package jsonfile

import "copyinto/planner/value/variant"

// doomed remembers which brackets within a failed document are sure to fail too. Recovery may take each
// of them for a document, and would otherwise parse the same text once for every level of nesting.
type doomed struct {
	starts map[int]bool
	// scanned is where the latest look at too deep a document ended.
	scanned int
	open    []int
}

// learn looks at the document at start, whose parse met this problem.
func (d *doomed) learn(text string, start int, problem *variant.Problem) {
	if problem.TooDeep && start < d.scanned {
		return
	}
	if d.starts == nil {
		d.starts = map[int]bool{}
	}
	// Depth counts from a document's own start, so only the brackets with too much inside them share that problem.
	if problem.TooDeep {
		d.scanned = d.scan(text, start)
		return
	}
	d.scan(text[:problem.Offset], start)
	for _, at := range d.open {
		d.starts[at] = true
	}
}

// scan follows the brackets from start until they balance, and marks those that nest too deep.
// It returns where it stopped.
func (d *doomed) scan(text string, start int) int {
	d.open = d.open[:0]
	var quote byte
	i := start
	for ; i < len(text) && (i == start || len(d.open) > 0); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '{' || c == '[':
			d.open = append(d.open, i)
			if len(d.open) > variant.MaxDepth {
				d.starts[d.open[0]], d.open = true, d.open[1:]
			}
		case (c == '}' || c == ']') && len(d.open) > 0:
			d.open = d.open[:len(d.open)-1]
		}
	}
	return i
}
