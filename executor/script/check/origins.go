package check

import (
	"slices"
	"strings"

	"copyinto/grammar"
)

// origins remembers where each table and view was defined, by the last part of its name. Where two units define
// one, and their order is not known, no finding can rest on either definition.
type origins map[string]*origin

type origin struct {
	unit    string
	several bool
	// uses are the names that its definitions mention.
	uses []string
}

func keyOf(name *grammar.Name) string { return strings.ToUpper(name.Last().Text) }

func (all origins) note(unit string, defined []*grammar.Name, uses []string) {
	for _, name := range defined {
		o := all[keyOf(name)]
		if o == nil {
			o = &origin{unit: unit}
			all[keyOf(name)] = o
		}
		o.several = o.several || o.unit != unit
		o.uses = append(o.uses, uses...)
	}
}

// isAmbiguous reports whether any of the names, or any that their definitions use, was defined by several units.
func (all origins) isAmbiguous(names []string) bool {
	seen := map[string]bool{}
	pending := slices.Clone(names)
	for len(pending) > 0 {
		name := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		o := all[name]
		if o == nil || seen[name] {
			continue
		}
		if o.several {
			return true
		}
		seen[name] = true
		pending = append(pending, o.uses...)
	}
	return false
}

// namesIn lists the last parts of the names of a statement's objects.
func namesIn(stmt grammar.Statement) (names []string) {
	grammar.Walk(stmt, func(n grammar.Node) bool {
		if name, ok := n.(*grammar.Name); ok && len(name.Parts) > 0 {
			names = append(names, keyOf(name))
		}
		_, isColumn := n.(*grammar.ColumnRef)
		return !isColumn
	})
	return names
}

// restsOn names the tables that a finding about a statement needs to be unambiguous. stmt may be nil.
func (c *Checker) restsOn(stmt grammar.Statement) []string {
	if !c.unordered || stmt == nil {
		return nil
	}
	return namesIn(stmt)
}
