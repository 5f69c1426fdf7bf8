package function

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
	"copyinto/planner/value/variant"
)

// arrayEdits make arrays, and put elements in and take them out.
func arrayEdits() []entry {
	return []entry{
		{
			names: "ARRAY_GENERATE_RANGE", in: snowflake, arity: between(2, 3),
			bind: simple("i", arrayResult, arrayRange),
		},
		{names: "ARRAY_REPEAT", in: snowflake, arity: exactly(2), bind: bindArrayRepeat},
		{names: "ARRAY_INSERT", in: snowflake, arity: exactly(3), bind: bindArrayInsert},
		{names: "ARRAY_REMOVE", in: snowflake, arity: exactly(2), takes: "xj", bind: bindArrayRemove},
		{names: "ARRAY_REMOVE_AT", in: snowflake, arity: exactly(2), bind: onArray("xi", arrayResult, arrayRemoveAt)},
		{names: "ARRAY_REVERSE", in: snowflake, arity: exactly(1), bind: onArray("x", arrayResult, arrayReverse)},
		{names: "ARRAY_FLATTEN", in: snowflake, arity: exactly(1), bind: onArray("x", arrayResult, arrayFlatten)},
		{names: "ARRAY_EXCEPT", in: snowflake, arity: exactly(2), bind: onArrays(arrayResult, arrayExcept)},
		{names: "ARRAYS_ZIP", in: snowflake, arity: atLeast(1), bind: onArrays(arrayResult, arraysZip)},
		{names: "ARRAYS_TO_OBJECT", in: snowflake, arity: exactly(2), bind: onArrays(objectResult, arraysToObject)},
		{names: "ARRAY_UNION_AGG", in: snowflake, arity: exactly(1), aggregate: bindArrayUnion},
	}
}

func arrayError(code int, text string) *diag.Kind {
	return &diag.Kind{Snowflake: diag.Snowflake{Code: code, State: "22000", Text: text}}
}

var (
	errNotArrays = arrayError(100107, "Not an array: 'Input argument to ARRAY_FLATTEN is not an array of arrays'")
	errKeyCount  = arrayError(215001, "Key array and value array had unequal lengths in ARRAYS_TO_OBJECT")
	errKeyType   = arrayError(215002, "Key supplied for ARRAYS_TO_OBJECT does not have string type")
)

// onArrays binds a function of arrays alone, which gives NULL if any argument is another value.
func onArrays(result resultFunc, eval func(arrays [][]string) (value.Value, error)) binder {
	return func(c *call) (*Bound, error) {
		for i := range c.args {
			if err := c.needsJSON(i); err != nil {
				return nil, err
			}
		}
		return c.bound("x", result(c), func(args []value.Value) (value.Value, error) {
			arrays := make([][]string, len(args))
			for i, arg := range args {
				if variant.KindOf(arg.Text()) != variant.Array {
					return value.Null, nil
				}
				arrays[i] = elementsOf(arg.Text())
			}
			return eval(arrays)
		}), nil
	}
}

// identityOf is the same text for equal elements. Their stored forms differ only between a float and a decimal.
func identityOf(json string) string {
	if variant.KindOf(json) != variant.Number || !strings.Contains(json, "e") {
		return json
	}
	number := value.OfText(json).Float()
	if number > -1e38 && number < 1e38 {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return json
}

// checkCount refuses an array of so many elements when it would be too long, before it is made.
func checkCount(count int64, element string) error {
	const held = 16 // each element is a Go string for a while
	return checkSize(count, max(len(element), held))
}

func arrayRange(args []value.Value) (value.Value, error) {
	start, stop, step := decimal.Of(args[0], 0), decimal.Of(args[1], 0), int64(1)
	if len(args) > 2 {
		step = args[2].Int()
	}
	if step == 0 {
		return value.Null, errArgument.New("ARRAY_GENERATE_RANGE", "0", "the step must not be 0")
	}
	count := max(stop.Sub(start).Quo(decimal.New(step, 0), 0, decimal.Ceiling).Value().Float(), 0)
	if err := checkCount(int64(min(count, LongestText)), ""); err != nil {
		return value.Null, err
	}
	elements := make([]string, int(count))
	for i := range elements {
		elements[i] = strconv.FormatInt(args[0].Int()+int64(i)*step, 10)
	}
	return arrayOf(elements)
}

func bindArrayRepeat(c *call) (*Bound, error) {
	json := c.json(0)
	return c.bound("xi", types.Array, func(args []value.Value) (value.Value, error) {
		element, count := json(args[0]), max(intAt(args, 1, 0), 0)
		if err := checkCount(int64(count), element); err != nil || args[1].IsNull() {
			return value.Null, err
		}
		return arrayOf(slices.Repeat([]string{element}, count))
	}).nulls(), nil
}

// bindArrayInsert counts a negative place from the end. One beyond either end leaves holes.
func bindArrayInsert(c *call) (*Bound, error) {
	json := c.json(2)
	b, err := onArray("xix", arrayResult, func(elements []string, args []value.Value) (value.Value, error) {
		at := intAt(args, 1, 0)
		if err := checkCount(int64(max(at, -at)), ""); err != nil || args[1].IsNull() {
			return value.Null, err
		}
		holes := make([]string, max(max(at, -at)-len(elements), 0))
		if at < 0 {
			elements = append(holes, elements...)
			at += len(elements)
		} else {
			elements = append(elements, holes...)
		}
		return arrayOf(slices.Insert(elements, at, json(args[2])))
	})(c)
	return b.nulls(), err
}

func bindArrayRemove(c *call) (*Bound, error) {
	json := c.json(1)
	return onArray("x", arrayResult, func(elements []string, args []value.Value) (value.Value, error) {
		unwanted := identityOf(json(args[1]))
		isUnwanted := func(element string) bool { return identityOf(element) == unwanted }
		return arrayOf(slices.DeleteFunc(elements, isUnwanted))
	})(c)
}

func arrayRemoveAt(elements []string, args []value.Value) (value.Value, error) {
	at := intAt(args, 1, 0)
	if at < 0 {
		at += len(elements)
	}
	if at < 0 || at >= len(elements) {
		return args[0], nil
	}
	return arrayOf(slices.Delete(elements, at, at+1))
}

func arrayReverse(elements []string, _ []value.Value) (value.Value, error) {
	slices.Reverse(elements)
	return arrayOf(elements)
}

func arrayFlatten(arrays []string, _ []value.Value) (value.Value, error) {
	var elements []string
	for _, array := range arrays {
		switch variant.KindOf(array) {
		case variant.Absent, variant.Null:
			return value.Null, nil
		case variant.Array:
			elements = append(elements, elementsOf(array)...)
		default:
			return value.Null, errNotArrays.New()
		}
	}
	return arrayOf(elements)
}

// bag counts how often an array has each value. NULLs are equal here.
type bag map[string]int

func bagOf(elements []string) bag {
	counts := bag{}
	for _, element := range elements {
		counts[identityOf(element)]++
	}
	return counts
}

// take removes one of a value, and reports whether there was one.
func (b bag) take(element string) bool {
	identity := identityOf(element)
	b[identity]--
	return b[identity] >= 0
}

func arrayExcept(arrays [][]string) (value.Value, error) {
	return arrayOf(slices.DeleteFunc(arrays[0], bagOf(arrays[1]).take))
}

// bindArrayUnion keeps a value as often as the array with most of it has it.
func bindArrayUnion(c *call) (*Aggregate, error) {
	type union struct {
		elements []string
		counts   bag
		size     int
	}
	return folding(c.params("x"), types.Array, func(u *union, args []value.Value) error {
		if u.counts == nil {
			u.counts = bag{}
		}
		own := bag{}
		for _, element := range variant.Slots(strings.Clone(args[0].Text())) {
			identity := identityOf(element)
			own[identity]++
			if element != "" && own[identity] > u.counts[identity] {
				u.counts[identity]++
				u.elements, u.size = append(u.elements, element), u.size+len(element)
			}
		}
		return checkSize(1, u.size)
	}, func(u *union) (value.Value, error) { return arrayOf(u.elements) }), c.needsJSON(0)
}

// arraysZip pads the shorter arrays with JSON's null. Of empty ones it makes one empty object.
func arraysZip(arrays [][]string) (value.Value, error) {
	longest := slices.MaxFunc(arrays, func(a, b []string) int { return cmp.Compare(len(a), len(b)) })
	if len(longest) == 0 {
		return textOf("[{}]")
	}
	objects := make([]string, len(longest))
	for i := range objects {
		members := make([]variant.Member, len(arrays))
		for j, array := range arrays {
			members[j] = variant.Member{Key: "$" + strconv.Itoa(j+1), Value: "null"}
			if i < len(array) && array[i] != "" {
				members[j].Value = array[i]
			}
		}
		object, err := objectOf(members)
		if err != nil {
			return value.Null, err
		}
		objects[i] = object.Text()
	}
	return arrayOf(objects)
}

func arraysToObject(arrays [][]string) (value.Value, error) {
	keys, values := arrays[0], arrays[1]
	if len(keys) != len(values) {
		return value.Null, errKeyCount.New()
	}
	var members []variant.Member
	for i, key := range keys {
		switch variant.KindOf(key) {
		case variant.Absent, variant.Null:
		case variant.String:
			members = append(members, variant.Member{Key: variant.Unquote(key), Value: cmp.Or(values[i], "null")})
		default:
			return value.Null, errKeyType.New()
		}
	}
	return objectOf(members)
}
