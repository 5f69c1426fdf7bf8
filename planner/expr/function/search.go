package function

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

func searches() []entry {
	return []entry{
		{names: "CHARINDEX", in: all, arity: between(2, 3), takes: "wx", bind: orOverBytes(inCodeUnits(bindPosition))},
		{names: "POSITION", in: snowflake, arity: between(2, 3), bind: orOverBytes(bindPosition)},
		{names: "PATINDEX", in: tsql, arity: exactly(2), takes: "xt", bind: inCodeUnits(bindPatternIndex)},
		{names: "CONTAINS", in: snowflake, arity: exactly(2), bind: containing(strings.Contains)},
		{names: "STARTSWITH", in: snowflake, arity: exactly(2), inCopy: true, bind: containing(strings.HasPrefix)},
		{names: "ENDSWITH", in: snowflake, arity: exactly(2), inCopy: true, bind: containing(strings.HasSuffix)},
		{names: "REPLACE", in: snowflake, arity: between(2, 3), inCopy: true, bind: bindReplace},
		{names: "REPLACE", in: tsql, arity: exactly(3), takes: "p", bind: bindReplace},
		{names: "TRANSLATE", in: all, arity: exactly(3), takes: "p", bind: bindTranslate},
		{names: "EDITDISTANCE", in: snowflake, arity: between(2, 3), bind: simple("tti", countResult, editDistance)},
		{
			names: "JAROWINKLER_SIMILARITY", in: snowflake, arity: exactly(2),
			bind: simple("t", countResult, jaroWinkler),
		},
	}
}

var errTranslate = &diag.Kind{
	Text: "the third argument of TRANSLATE is longer than the second",
	TSQL: diag.TSQL{Number: 9828, Level: 16, State: 1, Text: "The second and third arguments of the TRANSLATE built-in function must contain an equal number of characters."},
}

func bindPosition(c *call) (*Bound, error) {
	collation := c.collation()
	b := c.bound("tti", c.types.Count, func(args []value.Value) (value.Value, error) {
		sought, text := args[0].Text(), args[1].Text()
		if !matchesOnlyItself(sought, collation) {
			sought, text = fold(collation, sought), fold(collation, text)
		}
		start := offsetOf(text, intAt(args, 2, 1)-1)
		found := strings.Index(text[start:], sought)
		if found < 0 || sought == "" && c.isTSQL() {
			return intOf(0)
		}
		return intOf(position(text, start+found))
	})
	if len(c.args) == 2 && c.findsNatively(0, collation) {
		b.native("instr({2}, {1})")
	}
	return b, nil
}

// findsNatively reports whether argument i is a constant, not empty, that matches only its own bytes.
func (c *call) findsNatively(i int, collation value.Collation) bool {
	sought, ok := c.constantText(i)
	return ok && sought != "" && IsPlainASCII(sought[:1]) && matchesOnlyItself(sought, collation)
}

func matchesOnlyItself(text string, collation value.Collation) bool {
	caseless := IsPlainASCII(text) && strings.ToLower(text) == strings.ToUpper(text)
	return (caseless || !collation.IgnoreCase) && !collation.IgnoreAccents
}

func containing(contains func(text, sought string) bool) binder {
	return orOverBytes(func(c *call) (*Bound, error) {
		collation := c.collation()
		return c.bound("t", c.types.Boolean, func(args []value.Value) (value.Value, error) {
			return boolOf(contains(fold(collation, args[0].Text()), fold(collation, args[1].Text())))
		}), nil
	})
}

func bindReplace(c *call) (*Bound, error) {
	collation := c.collation()
	b := c.bound("t", types.Varying(c.joined(c.params("t")), 0), func(args []value.Value) (value.Value, error) {
		text, sought, replacement := args[0].Text(), fold(collation, args[1].Text()), textAt(args, 2, "")
		folded := fold(collation, text)
		if sought == "" || !strings.Contains(folded, sought) {
			return args[0], nil
		}
		if err := checkSize(int64(strings.Count(folded, sought)), len(replacement)); err != nil {
			return value.Null, err
		}
		// Folding keeps the number of characters, though not of bytes.
		var out strings.Builder
		before, after, found := strings.Cut(folded, sought)
		for found {
			kept := offsetOf(text, utf8.RuneCountInString(before))
			out.WriteString(text[:kept])
			out.WriteString(replacement)
			text = text[kept+offsetOf(text[kept:], utf8.RuneCountInString(sought)):]
			before, after, found = strings.Cut(after, sought)
		}
		return textOf(out.String() + text)
	})
	if len(c.args) == 3 && c.findsNatively(1, collation) {
		b.native("replace({1}, {2}, {3})")
	}
	switch {
	case !c.isCapped(c.text(0)):
	case c.replacedMayPassCap(b.Result):
		c.watchLength(b, "octet_length({1}) * max(octet_length({3}), 1)")
	default:
		b.Result = c.cappedType(b.Result)
	}
	return b, nil
}

// replacedMayPassCap reports whether REPLACE may turn text within the server's limit into text beyond it.
func (c *call) replacedMayPassCap(result value.Type) bool {
	shortestMatch, limit := 1, types.LongestBounded(result)
	if sought, constant := c.constantText(1); constant {
		shortestMatch = max(utf8.RuneCountInString(sought), 1)
	}
	subject := types.DeclaredLength(c.text(0))
	growth := max(longest(c.text(2))-shortestMatch, 0)
	return subject+subject/shortestMatch*growth > limit
}

func bindTranslate(c *call) (*Bound, error) {
	collation := c.collation()
	result := types.Varying(c.joined(c.params("t")), 0)
	if c.isCapped(c.text(0)) {
		result = c.cappedType(result)
	}
	return c.bound("t", result, func(args []value.Value) (value.Value, error) {
		from, to := []rune(fold(collation, args[1].Text())), []rune(args[2].Text())
		if len(to) > len(from) || len(to) < len(from) && c.isTSQL() {
			return value.Null, errTranslate.New()
		}
		folded := []rune(fold(collation, args[0].Text()))
		return textOf(strings.Map(func(r rune) rune {
			i := slices.Index(from, folded[0])
			folded = folded[1:]
			if i >= len(to) {
				return -1
			} else if i >= 0 {
				return to[i]
			}
			return r
		}, args[0].Text()))
	}), nil
}

func editDistance(args []value.Value) (value.Value, error) {
	const longest = 20_000 // the work is the product of the lengths
	if max(size(args[0]), size(args[1])) > longest {
		return value.Null, diag.OverLimit.New("an argument of EDITDISTANCE", strconv.Itoa(longest)+" characters")
	}
	return intOf(min(levenshtein.ComputeDistance(args[0].Text(), args[1].Text()), max(intAt(args, 2, longest), 0)))
}
