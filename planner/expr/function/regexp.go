package function

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
	"copyinto/planner/value/variant"
)

func regularExpressions() []entry {
	return []entry{
		{names: "REGEXP_LIKE RLIKE REGEXP", in: snowflake, arity: between(2, 3), bind: bindRegexpLike},
		{names: "REGEXP_LIKE", in: tsql, arity: between(2, 3), bind: bindRegexpLike},
		{names: "REGEXP_COUNT", in: all, arity: between(2, 4), bind: searching("ttit", 2, 3, countResult, regexpCount)},
		{
			names: "REGEXP_INSTR",
			in:    all,
			arity: between(2, 7),
			bind:  searching("ttiiiti", 2, 5, countResult, regexpPosition),
		},
		{
			names:  "REGEXP_SUBSTR",
			in:     all,
			arity:  between(2, 6),
			inCopy: true,
			bind:   searching("ttiiti", 2, 4, shorterResult, regexpSubstring),
		},
		{
			names: "REGEXP_SUBSTR_ALL REGEXP_EXTRACT_ALL",
			in:    snowflake,
			arity: between(2, 6),
			bind:  searching("ttiiti", 2, 4, func(*call) value.Type { return types.Array }, regexpSubstrings),
		},
		{
			names:  "REGEXP_REPLACE",
			in:     all,
			arity:  between(2, 6),
			inCopy: true,
			bind:   searching("tttiit", 3, 5, longerResult, regexpReplace),
		},
	}
}

var errRegexp = &diag.Kind{
	Text:      "invalid regular expression '{1}': {2}",
	Snowflake: diag.Snowflake{Code: 100048, State: "2201B", Text: "Invalid regular expression: '{1}', {2}"},
}

// compileRegexp takes the vendors' parameters: of c and i the last wins, m and s are as in Go, and e is
// left to the caller.
func compileRegexp(pattern, parameters string) (*regexp.Regexp, error) {
	flags := ""
	for _, p := range parameters {
		switch p {
		case 'c':
			flags = strings.ReplaceAll(flags, "i", "")
		case 'i', 'm', 's':
			flags += string(p)
		case 'e':
		default:
			return nil, errRegexp.New(pattern, "unknown parameter "+string(p))
		}
	}
	if flags != "" {
		flags = "(?" + flags + ")"
	}
	re, err := regexp.Compile(flags + pattern)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errRegexp.New(pattern, problem.Code.String())
	}
	return re, err
}

func bindRegexpLike(c *call) (*Bound, error) {
	compiled := newMemo(func(pattern, parameters string) (*regexp.Regexp, error) {
		re, err := compileRegexp(pattern, parameters)
		if err != nil || c.isTSQL() {
			return re, err
		}
		return compileRegexp(`\A(?:`+pattern+`)\z`, parameters) // Snowflake matches the whole text
	})
	return c.bound("t", c.types.Boolean, func(args []value.Value) (value.Value, error) {
		re, err := compiled.get(args[1].Text(), textAt(args, 2, ""))
		if err != nil {
			return value.Null, err
		}
		return boolOf(re.MatchString(args[0].Text()))
	}), nil
}

// search is a call's expression and its subject, split at the position to start from.
type search struct {
	re            *regexp.Regexp
	skipped, text string
	// extract is the parameter e, which asks for the first group.
	extract bool
}

// searching binds a function of (subject, pattern, ...) that has a position and parameters at the given places.
func searching(
	signature string,
	positionAt, parametersAt int,
	result resultFunc,
	eval func(search, []value.Value) (value.Value, error),
) binder {
	return func(c *call) (*Bound, error) {
		compiled := newMemo(compileRegexp)
		return c.bound(signature, result(c), func(args []value.Value) (value.Value, error) {
			parameters, start := textAt(args, parametersAt, ""), intAt(args, positionAt, 1)
			re, err := compiled.get(args[1].Text(), parameters)
			if err != nil {
				return value.Null, err
			}
			if start < 1 {
				return value.Null, errArgument.New(c.name, strconv.Itoa(start), "a position starts at 1")
			}
			subject := args[0].Text()
			split := offsetOf(subject, start-1)
			return eval(search{re, subject[:split], subject[split:], strings.Contains(parameters, "e")}, args)
		}), nil
	}
}

// groupAt is the group that an optional argument and the parameter e ask for.
func (s search) groupAt(args []value.Value, i int) int {
	if s.extract {
		return intAt(args, i, min(1, s.re.NumSubexp()))
	}
	return intAt(args, i, 0)
}

// find gives the bytes of a group in the nth match.
func (s search) find(occurrence, group int) (start, end int, ok bool) {
	matches := s.re.FindAllStringSubmatchIndex(s.text, max(occurrence, 0))
	if occurrence < 1 || len(matches) < occurrence {
		return 0, 0, false
	}
	return groupOf(matches[occurrence-1], group)
}

func groupOf(match []int, group int) (start, end int, ok bool) {
	if group < 0 || 2*group >= len(match) || match[2*group] < 0 {
		return 0, 0, false
	}
	return match[2*group], match[2*group+1], true
}

func regexpCount(s search, _ []value.Value) (value.Value, error) {
	return intOf(len(s.re.FindAllStringIndex(s.text, -1)))
}

func regexpPosition(s search, args []value.Value) (value.Value, error) {
	start, end, ok := s.find(intAt(args, 3, 1), s.groupAt(args, 6))
	if !ok {
		return intOf(0)
	}
	if intAt(args, 4, 0) != 0 {
		start = end
	}
	return intOf(position(args[0].Text(), len(s.skipped)+start))
}

func regexpSubstring(s search, args []value.Value) (value.Value, error) {
	start, end, ok := s.find(intAt(args, 3, 1), s.groupAt(args, 5))
	if !ok {
		return value.Null, nil
	}
	return textOf(s.text[start:end])
}

func regexpSubstrings(s search, args []value.Value) (value.Value, error) {
	var elements []string
	for i, match := range s.re.FindAllStringSubmatchIndex(s.text, -1) {
		if start, end, ok := groupOf(match, s.groupAt(args, 5)); ok && i+1 >= intAt(args, 3, 1) {
			elements = append(elements, variant.Quote(s.text[start:end]))
		}
	}
	return textOf(string(variant.AppendArray(nil, elements)))
}

func regexpReplace(s search, args []value.Value) (value.Value, error) {
	replacement, occurrence := textAt(args, 2, ""), intAt(args, 4, 0)
	out, copied := []byte(s.skipped), 0
	for i, match := range s.re.FindAllStringSubmatchIndex(s.text, -1) {
		if occurrence != 0 && i+1 != occurrence {
			continue
		}
		out = s.expand(append(out, s.text[copied:match[0]]...), replacement, match)
		if err := checkSize(1, len(out)); err != nil {
			return value.Null, err
		}
		copied = match[1]
	}
	return textOf(value.Alias(append(out, s.text[copied:]...)))
}

// expand appends a replacement, in which \1 is a group and \\ a backslash.
func (s search) expand(out []byte, replacement string, match []int) []byte {
	for i := 0; i < len(replacement) && len(out) <= LongestText; i++ {
		if replacement[i] != '\\' || i+1 == len(replacement) {
			out = append(out, replacement[i])
			continue
		}
		i++
		if next := replacement[i]; next < '0' || next > '9' {
			out = append(out, next)
		} else if start, end, ok := groupOf(match, int(next-'0')); ok {
			out = append(out, s.text[start:end]...)
		}
	}
	return out
}
