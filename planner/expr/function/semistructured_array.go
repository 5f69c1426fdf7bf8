package function

import (
	"cmp"
	"slices"
	"strings"

	"copyinto/planner/value"
	"copyinto/planner/value/types"
	"copyinto/planner/value/variant"
)

func arrayFunctions() []entry {
	return append(arrayEdits(), []entry{
		{names: "ARRAY_CONSTRUCT", in: snowflake, arity: atLeast(0), inCopy: true, bind: bindArrayConstruct},
		{names: "ARRAY_CONSTRUCT_COMPACT", in: snowflake, arity: atLeast(0), bind: bindArrayConstruct},
		{names: "ARRAY_SIZE", in: snowflake, arity: exactly(1), inCopy: true, bind: bindArraySize},
		{names: "ARRAY_CONTAINS ARRAY_POSITION", in: snowflake, arity: exactly(2), takes: "jx", bind: bindArraySearch},
		{names: "ARRAY_APPEND ARRAY_PREPEND", in: snowflake, arity: exactly(2), bind: bindArrayExtend},
		{names: "ARRAY_CAT", in: snowflake, arity: exactly(2), bind: bindArrayCat},
		{names: "ARRAY_COMPACT", in: snowflake, arity: exactly(1), bind: onArray("x", arrayResult, arrayCompact)},
		{names: "ARRAY_DISTINCT", in: snowflake, arity: exactly(1), bind: onArray("x", arrayResult, arrayDistinct)},
		{names: "ARRAY_SORT", in: snowflake, arity: between(1, 3), bind: onArray("xb", arrayResult, arraySort)},
		{names: "ARRAY_MIN ARRAY_MAX", in: snowflake, arity: exactly(1), bind: bindArrayExtreme},
		{names: "ARRAY_INTERSECTION ARRAYS_OVERLAP", in: snowflake, arity: exactly(2), bind: bindArrayIntersection},
		{names: "STRTOK_TO_ARRAY", in: snowflake, arity: between(1, 2), bind: simple("t", arrayResult, tokensToArray)},
		{names: "ARRAY_SLICE", in: snowflake, arity: exactly(3), bind: onArray("xi", arrayResult, arraySlice)},
		{names: "ARRAY_TO_STRING", in: snowflake, arity: exactly(2), bind: onArray("xt", textResult, arrayToString)},
		{names: "SPLIT", in: snowflake, arity: exactly(2), inCopy: true, bind: simple("t", arrayResult, splitToArray)},
		{names: "ARRAY_AGG ARRAYAGG ARRAY_UNIQUE_AGG", in: snowflake, arity: exactly(1), aggregate: bindArrayAgg},
	}...)
}

// elementsOf gives "" for a hole.
func elementsOf(array string) (elements []string) {
	for _, element := range variant.Slots(array) {
		elements = append(elements, element)
	}
	return elements
}

func arrayOf(elements []string) (value.Value, error) {
	for i, element := range elements {
		elements[i] = cmp.Or(element, variant.Hole)
	}
	array := variant.AppendArray(nil, elements)
	return value.OfText(value.Alias(array)), checkSize(1, len(array))
}

// onArray binds a function of an array's elements, which gives NULL for any other value.
func onArray(
	signature string,
	result resultFunc,
	eval func(elements []string, args []value.Value) (value.Value, error),
) binder {
	return func(c *call) (*Bound, error) {
		return c.bound(signature, result(c), func(args []value.Value) (value.Value, error) {
			if variant.KindOf(args[0].Text()) != variant.Array {
				return value.Null, nil
			}
			return eval(elementsOf(args[0].Text()), args)
		}), c.needsJSON(0)
	}
}

func (c *call) jsonOfEach() []jsonFunc {
	each := make([]jsonFunc, len(c.args))
	for i := range each {
		each[i] = c.json(i)
	}
	return each
}

func bindArrayConstruct(c *call) (*Bound, error) {
	json, compact := c.jsonOfEach(), c.name == "ARRAY_CONSTRUCT_COMPACT"
	return c.bound("x", types.Array, func(args []value.Value) (value.Value, error) {
		elements := make([]string, 0, len(args))
		for i, arg := range args {
			if !compact || !arg.IsNull() {
				elements = append(elements, json[i](arg))
			}
		}
		return arrayOf(elements)
	}).nulls(), nil
}

func bindArraySize(c *call) (*Bound, error) {
	return c.bound("x", c.types.Count, func(args []value.Value) (value.Value, error) {
		if variant.KindOf(args[0].Text()) != variant.Array {
			return value.Null, nil
		}
		return intOf(variant.Len(args[0].Text()))
	}), c.needsJSON(0)
}

// bindArraySearch compares stored forms, which are the same for equal values.
func bindArraySearch(c *call) (*Bound, error) {
	json, wantsPlace, result := c.json(0), c.name == "ARRAY_POSITION", c.types.Boolean
	if wantsPlace {
		result = c.types.Count
	}
	return c.bound("x", result, func(args []value.Value) (value.Value, error) {
		switch at := slices.Index(elementsOf(args[1].Text()), json(args[0])); {
		case variant.KindOf(args[1].Text()) != variant.Array, at < 0 && (wantsPlace || args[0].IsNull()):
			return value.Null, nil
		case wantsPlace:
			return intOf(at)
		default:
			return boolOf(at >= 0)
		}
	}).nulls(), c.needsJSON(1)
}

func bindArrayExtend(c *call) (*Bound, error) {
	json, atStart := c.json(1), c.name == "ARRAY_PREPEND"
	return c.bound("x", arrayResult(c), func(args []value.Value) (value.Value, error) {
		added := "[" + cmp.Or(json(args[1]), variant.Hole) + "]"
		if atStart {
			return joinArrays(added, args[0].Text())
		}
		return joinArrays(args[0].Text(), added)
	}).nulls(), c.needsJSON(0)
}

func bindArrayCat(c *call) (*Bound, error) {
	if err := c.needsJSON(1); err != nil {
		return nil, err
	}
	return c.bound("x", arrayResult(c), func(args []value.Value) (value.Value, error) {
		return joinArrays(args[0].Text(), args[1].Text())
	}), c.needsJSON(0)
}

// joinArrays gives NULL unless both are arrays. It copies their text unread, as a loop may add to one at every turn.
func joinArrays(first, second string) (value.Value, error) {
	if variant.KindOf(first) != variant.Array || variant.KindOf(second) != variant.Array {
		return value.Null, nil
	}
	// A space at the start of either is kept, since it marks a hole.
	first, second = strings.TrimSuffix(first[1:], "]"), strings.TrimSuffix(second[1:], "]")
	comma := ","
	if first == "" || second == "" {
		comma = ""
	}
	joined := "[" + first + comma + second + "]"
	return value.OfText(joined), checkSize(1, len(joined))
}

// bindArrayIntersection keeps a value as often as the array with fewer of it has it. NULLs are equal here.
func bindArrayIntersection(c *call) (*Bound, error) {
	if err := c.needsJSON(1); err != nil {
		return nil, err
	}
	result, asksIfAny := arrayResult, c.name == "ARRAYS_OVERLAP"
	if asksIfAny {
		result = func(c *call) value.Type { return c.types.Boolean }
	}
	return onArray("x", result, func(elements []string, args []value.Value) (value.Value, error) {
		if variant.KindOf(args[1].Text()) != variant.Array {
			return value.Null, nil
		}
		unmatched := bagOf(elementsOf(args[1].Text()))
		common := slices.DeleteFunc(elements, func(json string) bool { return !unmatched.take(json) })
		if asksIfAny {
			return boolOf(len(common) > 0)
		}
		return arrayOf(common)
	})(c)
}

func tokensToArray(args []value.Value) (value.Value, error) {
	separators := " "
	if len(args) > 1 {
		separators = args[1].Text()
	}
	parts := tokens(args[0].Text(), separators)
	for i, part := range parts {
		parts[i] = variant.Quote(part)
	}
	return arrayOf(parts)
}

func arrayCompact(elements []string, _ []value.Value) (value.Value, error) {
	return arrayOf(slices.DeleteFunc(elements, func(json string) bool { return variant.KindOf(json) <= variant.Null }))
}

func arrayDistinct(elements []string, _ []value.Value) (value.Value, error) {
	seen := map[string]bool{}
	return arrayOf(slices.DeleteFunc(elements, func(json string) bool {
		repeated := seen[json]
		seen[json] = true
		return repeated
	}))
}

// arraySlice counts a negative place from the end.
func arraySlice(elements []string, args []value.Value) (value.Value, error) {
	place := func(i int) int {
		at := intAt(args, i, 0)
		if at < 0 {
			at += len(elements)
		}
		return min(max(at, 0), len(elements))
	}
	return arrayOf(elements[place(1):max(place(1), place(2))])
}

func arrayToString(elements []string, args []value.Value) (value.Value, error) {
	if err := checkSize(int64(len(elements)), len(args[1].Text())); err != nil {
		return value.Null, err
	}
	for i, json := range elements {
		elements[i] = jsonText(variant.Plain(json)).Text()
	}
	return textOf(strings.Join(elements, args[1].Text()))
}

// splitToArray takes an empty separator for none.
func splitToArray(args []value.Value) (value.Value, error) {
	parts := []string{args[0].Text()}
	if separator := args[1].Text(); separator != "" {
		parts = strings.Split(parts[0], separator)
	}
	for i, part := range parts {
		parts[i] = variant.Quote(part)
	}
	return arrayOf(parts)
}

// bindArrayAgg skips NULLs, and gives an empty array when nothing is left.
func bindArrayAgg(c *call) (*Aggregate, error) {
	type list struct {
		elements []string
		size     int
		seen     map[string]bool
	}
	json, unique := c.json(0), c.name == "ARRAY_UNIQUE_AGG"
	return folding(c.params("x"), types.Array, func(l *list, args []value.Value) error {
		element := strings.Clone(json(args[0]))
		if element == "" || l.seen[element] {
			return nil
		}
		if unique && l.seen == nil {
			l.seen = map[string]bool{}
		}
		if unique {
			l.seen[element] = true
		}
		l.elements, l.size = append(l.elements, element), l.size+len(element)
		return checkSize(1, l.size)
	}, func(l *list) (value.Value, error) { return arrayOf(l.elements) }), nil
}
