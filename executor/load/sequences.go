package load

import (
	"copyinto/executor/session"
	"copyinto/planner/catalog"
	"copyinto/planner/expr"
	"copyinto/planner/value"
)

// foresight gives the values that counters would, and uses none of them up.
type foresight struct {
	session *session.Session
	// given counts the values of each counter so far.
	given map[int64]int64
}

func newForesight(s *session.Session) *foresight {
	return &foresight{session: s, given: map[int64]int64{}}
}

func (f *foresight) next(identity *catalog.Identity) value.Value {
	n, used := f.session.DB.Counter(identity).Current()
	if used {
		n += identity.Step
	}
	n += f.given[identity.Counter] * identity.Step
	f.given[identity.Counter]++
	return value.OfInt(n)
}

// replaceNextValue rewrites a call that takes a sequence's next value. It returns nil for any other expression.
func (f *foresight) replaceNextValue(e expr.Expr) expr.Expr {
	call, ok := e.(*expr.Call)
	if !ok || call.Func.Name != "NEXTVAL" {
		return nil
	}
	foreseeing := *call.Func
	foreseeing.Eval = func(args []value.Value) (value.Value, error) {
		parts, err := f.session.Scope.Split(args[0].Text())
		if err != nil {
			return value.Null, err
		}
		sequence, err := f.session.Scope.Object(catalog.Sequence, parts...)
		if err != nil {
			return value.Null, err
		}
		return f.next(sequence.Sequence), nil
	}
	return &expr.Call{Func: &foreseeing, Args: call.Args}
}
