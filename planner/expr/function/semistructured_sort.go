package function

import (
	"math/big"
	"slices"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/variant"
)

// sortable is an element of an array with what orders it.
type sortable struct {
	json, text string
	number     *big.Rat
}

// sortableOf also names the element's family, or gives "" where the order within it is not known.
func sortableOf(json string) (element sortable, family string) {
	element.json = json
	switch variant.KindOf(json) {
	case variant.Number:
		if number, finite := new(big.Rat).SetString(json); finite {
			element.number, family = number, "NUMBER"
		}
	case variant.Boolean:
		element.text, family = json, "BOOLEAN"
	case variant.String:
		// Text with an offset does not sort as its instant does.
		if name := variant.TypeOf(json); name != "TIMESTAMP_TZ" && name != "TIMESTAMP_LTZ" {
			element.text, family = variant.Unquote(json), name
		}
	}
	return element, family
}

// arraySort puts JSON's null above every value. Holes go beyond it, unless the third argument moves them.
func arraySort(elements []string, args []value.Value) (value.Value, error) {
	var values []sortable
	var nulls, holes []string
	families := map[string]bool{}
	for _, json := range elements {
		switch variant.KindOf(json) {
		case variant.Absent:
			holes = append(holes, json)
			continue
		case variant.Null:
			nulls = append(nulls, json)
			continue
		}
		element, family := sortableOf(json)
		values = append(values, element)
		families[family] = true
	}
	ascending := len(args) < 2 || args[1].IsTrue()
	if len(families) > 1 || families[""] && len(values) > 1 {
		return value.Null, diag.NotSupported.New("ARRAY_SORT of objects, arrays, instants or values of several types")
	}
	slices.SortStableFunc(values, func(a, b sortable) int {
		if a.number != nil {
			return a.number.Cmp(b.number)
		}
		return strings.Compare(a.text, b.text)
	})
	var sorted []string
	for _, element := range values {
		sorted = append(sorted, element.json)
	}
	sorted = append(sorted, nulls...)
	if !ascending {
		slices.Reverse(sorted)
	}
	holesFirst := !ascending
	if len(args) > 2 {
		holesFirst = args[2].IsTrue()
	}
	if holesFirst {
		return arrayOf(append(holes, sorted...))
	}
	return arrayOf(append(sorted, holes...))
}
