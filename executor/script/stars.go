package script

import (
	"strings"

	"copyinto/grammar"
	"copyinto/planner/value"
)

// A routine that an earlier run defined has stars in place of its secrets. That does no harm to a load that a mount
// stands in for, but a statement that stores them has written the wrong value.

// stars is the least that is taken for a secret.
const stars = "****"

// noteStars records a write that used such a secret.
func (in *Interpreter) noteStars(stmt grammar.Statement) {
	switch stmt.(type) {
	case *grammar.Insert, *grammar.Update, *grammar.Delete, *grammar.Merge:
	default:
		return
	}
	if in.inStarredRoutine() && in.hasStars(stmt) {
		in.s.Tally.Omit(in.site(stmt, ""), "this statement used stars in place of a secret that was not stored")
	}
}

func (in *Interpreter) inStarredRoutine() bool {
	for f := in.frame; f != nil; f = f.caller {
		if f.isStarred {
			return true
		}
	}
	return false
}

func (in *Interpreter) hasStars(stmt grammar.Statement) (has bool) {
	grammar.Walk(stmt, func(n grammar.Node) bool {
		switch n := n.(type) {
		case *grammar.OpenRowset:
			return false
		case *grammar.Literal:
			has = has || strings.Contains(n.Text, stars)
		case *grammar.Variable:
			v := in.find(n.Name)
			has = has || v != nil && v.Type.Kind == value.Text && strings.Contains(v.Value.Text(), stars)
		}
		return !has
	})
	return has
}
