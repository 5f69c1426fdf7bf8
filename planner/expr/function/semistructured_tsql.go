package function

import (
	"slices"
	"strings"
	"unicode/utf16"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
	"copyinto/planner/value/variant"
)

// longestJSONValue is the length of JSON_VALUE's result.
const longestJSONValue = 4000

func tsqlJSONError(number int, text string) *diag.Kind {
	return diag.ServerKind(number, 1, diag.ReachBatch, text)
}

var (
	errNoScalar    = tsqlJSONError(13623, "Scalar value cannot be found in the specified JSON path.")
	errLongScalar  = tsqlJSONError(13625, "String value in the specified JSON path would be truncated.")
	errNoContainer = tsqlJSONError(13624, "Object or array cannot be found in the specified JSON path.")
)

func tsqlJSONFunctions() []entry {
	return []entry{
		{
			names: "JSON_VALUE",
			in:    tsql,
			arity: exactly(2),
			takes: "t",
			bind:  onJSONPath(longestJSONValue, jsonPath.shortScalar),
		},
		{names: "JSON_QUERY", in: tsql, arity: between(1, 2), takes: "t", bind: onJSONPath(0, jsonPath.container)},
		{names: "JSON_PATH_EXISTS", in: tsql, arity: exactly(2), takes: "t", bind: bindPathExists},
		{names: "ISJSON", in: tsql, arity: between(1, 2), takes: "t", datePart: 2, bind: bindIsJSON},
	}
}

func newJSONPathMemo() *memo[jsonPath] {
	return newMemo(func(text, _ string) (jsonPath, error) { return parseJSONPath(text) })
}

// onJSONPath binds a function that gives text of some length from a place in a document.
func onJSONPath(length int, take func(p jsonPath, json string) (value.Value, error)) binder {
	return func(c *call) (*Bound, error) {
		paths, result := newJSONPathMemo(), types.NVarchar(c.dialect, length)
		result.Collation = c.text(0).Collation
		return c.bound("t", result, func(args []value.Value) (value.Value, error) {
			path, err := paths.get(textAt(args, 1, "$"), "")
			if err != nil {
				return value.Null, err
			}
			return path.search(args[0].Text(), take)
		}), nil
	}
}

func bindPathExists(c *call) (*Bound, error) {
	paths := newJSONPathMemo()
	return c.bound("t", c.types.Int, func(args []value.Value) (value.Value, error) {
		path, err := paths.get(args[1].Text(), "")
		json, _ := parseStrictly(args[0].Text())
		return boolOf(err == nil && path.steps.Find(json) != "")
	}), nil
}

var errJSONConstraint = &diag.Kind{Text: "ISJSON's second argument is VALUE, ARRAY, OBJECT or SCALAR"}

func bindIsJSON(c *call) (*Bound, error) {
	constraint, _ := c.constantText(1)
	accepted, known := map[string][]variant.Kind{
		"":       {variant.Array, variant.Object},
		"ARRAY":  {variant.Array},
		"OBJECT": {variant.Object},
		"SCALAR": {variant.Number, variant.String},
		"VALUE":  {variant.Null, variant.Boolean, variant.Number, variant.String, variant.Array, variant.Object},
	}[strings.ToUpper(constraint)]
	if !known {
		return nil, errJSONConstraint.New()
	}
	return c.bound("t", c.types.Int, func(args []value.Value) (value.Value, error) {
		json, _ := parseStrictly(args[0].Text())
		return boolOf(slices.Contains(accepted, variant.KindOf(json)))
	}), nil
}

// jsonPath is a T-SQL path. Where a lax one gives NULL, a strict one fails.
type jsonPath struct {
	steps  variant.Path
	strict bool
}

func parseJSONPath(text string) (p jsonPath, err error) {
	p.steps, p.strict, err = variant.ParseJSONPath(text)
	return p, err
}

func isContainer(json string) bool { return variant.KindOf(json) >= variant.Array }

func parseStrictly(text string) (string, *variant.Problem) {
	p := variant.Parser{Options: variant.Options{Strict: true}}
	return p.Document(text)
}

// search hands take what the path leads to in an object or an array. Like the server,
// it reads no further than that, so it does not mind a fault that comes later.
func (p jsonPath) search(text string, take func(p jsonPath, json string) (value.Value, error)) (value.Value, error) {
	start := variant.SkipSpace(text, 0)
	json, problem := parseStrictly(text)
	if !isContainer(text[start:]) {
		problem = &variant.Problem{Detail: "not an object or an array", Offset: start}
	}
	if problem == nil {
		return take(p, p.steps.Find(json))
	}
	if found, _ := parseStrictly(p.steps.Find(text[start:problem.Offset])); found != "" {
		return take(p, found)
	}
	return value.Null, problem.Err(text, problem.In(text))
}

func (p jsonPath) scalar(json string) (value.Value, error) {
	if json == "" || isContainer(json) {
		return p.miss(json, errNoScalar)
	}
	return jsonText(json), nil
}

func (p jsonPath) shortScalar(json string) (value.Value, error) {
	v, err := p.scalar(json)
	if len(v.Text()) > longestJSONValue && len(utf16.Encode([]rune(v.Text()))) > longestJSONValue {
		return p.miss(json, errLongScalar)
	}
	return v, err
}

func (p jsonPath) container(json string) (value.Value, error) {
	if !isContainer(json) {
		return p.miss(json, errNoContainer)
	}
	return value.OfText(json), nil
}

func (p jsonPath) miss(json string, wrongKind *diag.Kind) (value.Value, error) {
	switch {
	case !p.strict || json == "null":
		return value.Null, nil
	case json == "":
		return value.Null, variant.NotOnPath.New()
	}
	return value.Null, wrongKind.New()
}

// jsonText gives a string's text, NULL for null, and anything else as it is written.
func jsonText(json string) value.Value {
	switch variant.KindOf(json) {
	case variant.Absent, variant.Null:
		return value.Null
	case variant.String:
		return value.OfText(variant.Unquote(json))
	}
	return value.OfText(json)
}
