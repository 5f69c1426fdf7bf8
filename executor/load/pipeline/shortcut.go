package pipeline

import (
	"slices"

	"copyinto/planner/expr"
	"copyinto/planner/plan"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// shortcutCasts finds the fields that are only cast to a number. A plain number in such a field
// goes straight to its column, and only the others are converted and then cast, with the same result.
func (g *program) shortcutCasts() {
	g.parallel = slices.DeleteFunc(g.parallel, func(s step) bool {
		if s.eval == nil || s.whenNull || s.source < 0 {
			return false
		}
		f := &g.fields[s.source]
		cast, ok := g.plan.Columns[s.column-1].Value.(*expr.Cast)
		if !ok || !isSlot(cast.Arg) || f.uses != 1 || f.Metadata != plan.NoMetadata || !passesPlainNumbers(f, cast.To) {
			return false
		}
		numbers := convert.NewColumnParser(cast.To, convert.Rules{Lossless: g.rulesOf(f).Lossless})
		if numbers != nil {
			f.numbers, f.cast = numbers, &s
		}
		return numbers != nil
	})
}

// passesPlainNumbers reports whether every short, plain number of type to comes through a field unchanged.
func passesPlainNumbers(f *field, to value.Type) bool {
	const longestWithSign = 9
	switch from := f.Type; from.Kind {
	case value.Text:
		return !from.Padded && (from.Length == 0 || from.Length >= longestWithSign)
	case value.Integer:
		return to.Kind == value.Integer && from.Precision >= to.Precision
	case value.Float:
		// A short number with a point has at most six whole digits, so its double is right to nine places.
		const surePlaces = 9
		return f.numbers != nil && to.Kind.IsExact() && to.Scale <= surePlaces
	}
	return false
}
