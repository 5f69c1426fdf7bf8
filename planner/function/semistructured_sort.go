package function

import (
	"math/big"
	"slices"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/variant"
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

// arraySort puts nulls above every value.
func arraySort(elements []string, args []value.Value) (value.Value, error) {
	var values []sortable
	var nulls []string
	families := map[string]bool{}
	for _, json := range elements {
		if variant.KindOf(json) == variant.Null {
			nulls = append(nulls, json)
			continue
		}
		element, family := sortableOf(json)
		values = append(values, element)
		families[family] = true
	}
	ascending := len(args) < 2 || args[1].IsTrue()
	switch {
	case len(families) > 1, families[""] && len(values) > 1:
		return value.Null, diag.NotSupported.New("ARRAY_SORT of objects, arrays, instants or values of several types")
	case len(args) > 2 && args[2].IsTrue() == ascending && nulls != nil:
		// The argument moves SQL's NULL and not JSON's, which an array stores alike.
		return value.Null, diag.NotSupported.New("moving the nulls with the third argument of ARRAY_SORT")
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
	return arrayOf(sorted)
}
