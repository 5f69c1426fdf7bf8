package function

import (
	"slices"
	"sync/atomic"

	"copyinto/planner/value"
)

// boundOperators spares a loop the binding of its operators at every turn. An operator and its operands'
// types have one place, which the latest takes. Named functions are left out, as some of them keep state.
// A WHILE loop of arithmetic takes 60% longer without it.
var boundOperators [251]atomic.Pointer[boundOperator]

type boundOperator struct {
	*call
	settings value.Settings
	bound    *Bound
}

// placeOf returns nil for a name that is no symbol.
func placeOf(name string, args []Arg) *atomic.Pointer[boundOperator] {
	if name == "" || name[0] >= 'A' {
		return nil
	}
	hash := uint(name[0])*3 + uint(len(name))
	for i := range args {
		hash = args[i].Type.Spread(hash)
	}
	return &boundOperators[hash%uint(len(boundOperators))]
}

func boundBefore(env *Env, name string, args []Arg) *Bound {
	place := placeOf(name, args)
	if place == nil {
		return nil
	}
	known := place.Load()
	sameType := func(a, b Arg) bool { return a.Type == b.Type }
	if known == nil || known.env != env || known.name != name || known.settings != env.Settings {
		return nil
	}
	if !slices.EqualFunc(known.args, args, sameType) {
		return nil
	}
	return known.bound
}

func (c *call) remember(b *Bound) {
	if place := placeOf(c.name, c.args); place != nil && !c.particular {
		place.Store(&boundOperator{c, c.env.Settings, b})
	}
}
