package delimited

import (
	"slices"

	"copyinto/planner/plan"
)

// Nulls knows which texts stand for NULL.
type Nulls struct {
	texts []string
	// Suspect marks the first bytes of the fields that Read may not give as they stand.
	Suspect [256]bool
}

// NewNulls compiles a format's NULL spellings.
func NewNulls(format *plan.Format) *Nulls {
	n := &Nulls{texts: format.NullIf}
	for _, text := range n.texts {
		if text != "" {
			n.Suspect[text[0]] = true
		}
	}
	n.Suspect[0] = n.Suspect[0] || format.Delimited.NulIsEmpty
	return n
}

// Has reports whether text is one of the spellings.
func (n *Nulls) Has(text string) bool {
	return (text == "" || n.Suspect[text[0]]) && slices.Contains(n.texts, text)
}
