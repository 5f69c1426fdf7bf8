package variant

import (
	"iter"
	"strings"
)

// Hole is the stored form of SQL's NULL in an array, which Snowflake calls undefined.
// Its space tells it from JSON's null here, and means nothing to another reader.
const Hole = " null"

// Slots is Elements for the stored form, in which a hole is absent.
func Slots(stored string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if KindOf(stored) != Array {
			return
		}
		for i, mark := 0, 0; ; i++ {
			element, next := item(stored, mark)
			if element == "" {
				return
			}
			if strings.HasPrefix(stored[mark+1:], Hole) {
				element = ""
			}
			if !yield(i, element) {
				return
			}
			mark = next
		}
	}
}

// Slot is Element for the stored form.
func Slot(stored string, index int) string {
	for i, element := range Slots(stored) {
		if i == index {
			return element
		}
	}
	return ""
}

// FindStored is Find for the stored form.
func (p Path) FindStored(stored string) string {
	last := len(p) - 1
	if last < 0 || !p[last].IsIndex {
		return p.Find(stored)
	}
	return Slot(p[:last].Find(stored), p[last].Index)
}
