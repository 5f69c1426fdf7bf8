package function

import (
	"cmp"
	"fmt"
	"strings"

	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// Split has SQLite aggregate the ordinary values, and Go the rest:
//
//	Finish(Low FILTER (WHERE Fits), High, Rest({1}) FILTER (WHERE NOT Fits), count({1}))
//
// A part that the function does not need is NULL.
type Split struct {
	// Fits is a SQLite condition over {1}, and "" when every value fits. Low and High are
	// calls of SQLite's aggregates; High is "" unless a sum's terms are cut in two.
	Fits, Low, High string
	Rest            *Aggregate
	// Counted is set when Finish needs the count.
	Counted bool
	// Rounds is set when {1} may be off by a rounding error.
	Rounds bool
	Finish *Bound
}

const (
	// termDigits bounds the terms that SQLite adds whole, so that 900 million of the largest stay within 64 bits.
	termDigits = 10
	// halfBits is where a larger term is cut in two.
	halfBits = 32
	// finestPlaces leaves a useful range to a term of a type with more places.
	finestPlaces = 4
)

// inUnits rounds {1} to a whole number of units, of which there must be fewer than 2^51.
// Adding 1.5 * 2^52 leaves a float no fraction, at a fraction of the cost of SQLite's round.
func inUnits(places int) string {
	if places == 0 {
		return "{1}"
	}
	return fmt.Sprintf("CAST({1} * %d.0 + 6755399441055744.0 - 6755399441055744.0 AS INTEGER)", decimal.Pow10[places])
}

// exactTerms chooses the integers that SQLite adds for values of type t, and the places that those stand for.
func exactTerms(t value.Type, wide bool) (s *Split, places int) {
	digits, term := types.Digits(t), inUnits(min(t.Scale, SafeDigits))
	switch {
	case digits <= termDigits:
		return &Split{Low: "sum(" + term + ")"}, t.Scale
	case digits <= SafeDigits || t.Scale == 0 && !wide:
		low := fmt.Sprintf("sum(%s & %d)", term, int64(1<<halfBits-1))
		high := fmt.Sprintf("sum(%s >> %d)", term, halfBits)
		return &Split{Low: low, High: high}, t.Scale
	}
	places = min(t.Scale, finestPlaces)
	// SQLite compares two reals, or two integers, faster than one of each.
	limit := fmt.Sprint(decimal.Pow10[termDigits-places], strings.Repeat(".0", min(places, 1)))
	s = &Split{Fits: "{1} BETWEEN -" + limit + " AND " + limit, Low: "sum(" + inUnits(places) + ")"}
	if places < t.Scale {
		s.Fits += fmt.Sprintf(" AND %s / %d.0 = {1}", inUnits(places), decimal.Pow10[places])
	}
	return s, places
}

// splitExact relies on NULL, the sum of no rows, reading as zero.
func splitExact(param, result value.Type, wide, average bool, finish finishFunc[decimal.Number]) *Split {
	s, places := exactTerms(param, wide)
	s.Rounds = true
	total := value.Type{Kind: value.Decimal, Name: param.Name, Precision: types.MaxPrecision, Scale: param.Scale}
	s.Rest = exactSum(param, total, func(total decimal.Number, _ int64) (value.Value, error) {
		return total.Value(), nil
	})
	s.finishWith(result, average, func(low, high, rest value.Value, count int64) (value.Value, error) {
		sum := decimal.New(high.Int(), places).Mul(decimal.New(1<<halfBits, 0)).Add(decimal.New(low.Int(), places))
		return finish(sum.Add(decimal.Of(rest, param.Scale)), count)
	})
	if !average {
		s.Finish.Native = s.storedTotal(places, min(types.Digits(result)-1, value.RealDigits))
	}
	return s
}

// storedTotal writes the stored form of a total of up to so many digits, which spares each group a call into Go.
func (s *Split) storedTotal(places, digits int) string {
	total := "{1}"
	if s.High != "" {
		total = fmt.Sprintf("({2} * %d + {1})", int64(1<<halfBits))
	}
	stored := total
	if places > 0 {
		stored = fmt.Sprintf("%[1]s / iif(%[1]s %% %[2]d, %[2]d.0, %[2]d)", total, decimal.Pow10[places])
	}
	most := decimal.Pow10[digits] - 1
	return fmt.Sprintf("CASE WHEN {3} IS NULL AND %s BETWEEN -%[2]d AND %[2]d THEN %s ELSE {go} END",
		total, most, stored)
}

// splitFloat leaves to Go the terms that might make SQLite's sum infinite, and NaN, which is text.
func splitFloat(t value.Type, average bool, finish finishFunc[float64]) *Split {
	s := &Split{Fits: "{1} BETWEEN -1e290 AND 1e290", Low: "sum({1})"}
	s.Rest = floatSum(t, func(total float64, _ int64) (value.Value, error) { return value.OfFloat(total), nil })
	s.finishWith(t, average, func(low, _, rest value.Value, count int64) (value.Value, error) {
		return finish(low.Float()+rest.Float(), count)
	})
	s.Finish.Native = "CASE WHEN {3} IS NULL THEN {1} + 0.0 ELSE {go} END"
	if average {
		s.Finish.Native = "CASE WHEN {3} IS NULL THEN ({1} + 0.0) / {4} ELSE {go} END"
	}
	return s
}

// splitExtreme has low find the MIN or MAX of the values that fit.
func splitExtreme(a *Aggregate, low, fits string) func(bool) *Split {
	s := &Split{Fits: fits, Low: low, Rest: a}
	s.finishWith(a.Result, false, func(low, _, rest value.Value, _ int64) (value.Value, error) {
		both := a.New()
		if err := cmp.Or(both.Step([]value.Value{low}), both.Step([]value.Value{rest})); err != nil {
			return value.Null, err
		}
		return both.Result()
	})
	s.Finish.Native = "CASE WHEN {3} IS NULL THEN {1} ELSE {go} END"
	return func(bool) *Split { return s }
}

func (s *Split) finishWith(
	result value.Type,
	counted bool,
	finish func(low, high, rest value.Value, count int64) (value.Value, error),
) {
	s.Counted = counted
	s.Finish = &Bound{
		Result:     result,
		TakesNulls: true,
		AnyWidth:   true,
		Eval: func(args []value.Value) (value.Value, error) {
			if args[0].IsNull() && args[2].IsNull() {
				return value.Null, nil
			}
			return finish(args[0], args[1], args[2], args[3].Int())
		},
	}
}
