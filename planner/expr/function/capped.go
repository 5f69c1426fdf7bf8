package function

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

var errListTooLong = diag.ServerKind(9829, 1, diag.ReachStatement,
	"STRING_AGG aggregation result exceeded the limit of 8000 bytes. Use LOB types to avoid result truncation.")

// unbounded stands for a length that the types do not limit.
const unbounded = LongestText

// longest is the most units that a value of text or binary type t has.
func longest(t value.Type) int { return cmp.Or(t.Length, unbounded) }

func isMax(t value.Type) bool { return types.DeclaredLength(t) == 0 }

// isCapped reports whether the server ends at 8,000 bytes what it builds from values of these types.
func (c *call) isCapped(sources ...value.Type) bool {
	return c.isTSQL() && !slices.ContainsFunc(sources, isMax)
}

// cappedType is the type of a result like t that the server ends at 8,000 bytes.
func (c *call) cappedType(t value.Type) value.Type {
	if c.env.Settings.Exact {
		return types.Varying(t, types.LongestBounded(t))
	}
	t = types.Varying(t, 0)
	t.Capped = true
	return t
}

// watchLength notes each result of b that the server would cut, and under Exact cuts it.
// bytes is a SQLite expression that is at least the size of the result; "" when there is none.
func (c *call) watchLength(b *Bound, bytes string) {
	b.Result = c.cappedType(b.Result)
	eval, limit, unit := b.Eval, types.LongestBounded(b.Result), b.Result.Unit
	b.Eval = func(args []value.Value) (value.Value, error) {
		v, err := eval(args)
		if err != nil || len(v.Text()) <= limit {
			return v, err
		}
		kept := v.Text()[:limit]
		if v.Class() == value.TextClass {
			kept, _ = convert.Prefix(v.Text(), limit, unit)
		}
		if len(kept) == len(v.Text()) {
			return v, nil
		}
		c.env.Settings.Damage.Note(value.CutShort)
		if c.env.Settings.Exact {
			return like(v, kept)
		}
		return v, nil
	}
	if b.Native == "" || bytes == "" {
		b.Native = ""
		return
	}
	b.native(unless(bytes+" > "+strconv.Itoa(limit), b.Native))
}

// watchJoined applies watchLength to a function that puts its arguments end to end, if they may be too long together.
func (c *call) watchJoined(b *Bound) *Bound {
	if b.Result.Length > 0 || !c.isCapped(b.Params...) {
		return b
	}
	sizes := make([]string, len(c.args))
	for i := range sizes {
		sizes[i] = "ifnull(octet_length(" + placeholder(i) + "), 0)"
	}
	c.watchLength(b, strings.Join(sizes, " + "))
	return b
}
