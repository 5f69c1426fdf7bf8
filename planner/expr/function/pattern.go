package function

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

func patterns() []entry {
	return []entry{
		{names: "LIKE", in: all, arity: between(2, 3), inCopy: true, bind: bindLike},
		{names: "ILIKE", in: snowflake, arity: between(2, 3), inCopy: true, bind: bindLike},
	}
}

var errEscape = &diag.Kind{
	Text: "the escape of LIKE must be one character, not '{1}'",
	TSQL: diag.Server(506, 2, diag.ReachStatement,
		`The invalid escape character "{1}" was specified in a LIKE predicate.`),
}

// likeSyntax is how one call reads LIKE patterns.
type likeSyntax struct {
	collation value.Collation
	// classes reads T-SQL's [a-z] and [^a-z].
	classes bool
	// padded lets the text end in spaces that the pattern lacks, as T-SQL does for varchar.
	padded bool
}

// collation is the one that governs a call's first two arguments.
func (c *call) collation() value.Collation {
	t, _ := types.Common(c.dialect, c.text(0), c.text(1)) // text always has a common type
	return t.Collation
}

func (c *call) likeSyntax() likeSyntax {
	s := likeSyntax{collation: c.collation(), classes: c.isTSQL()}
	s.collation.IgnoreCase = s.collation.IgnoreCase || c.name == "ILIKE"
	s.padded = c.isTSQL() && c.text(0).Unit != value.UTF16Units && c.text(1).Unit != value.UTF16Units
	return s
}

func bindLike(c *call) (*Bound, error) {
	syntax := c.likeSyntax()
	compiled := newMemo(syntax.matcher)
	b := c.bound("t", c.types.Boolean, func(args []value.Value) (value.Value, error) {
		if len(args) > 2 && args[2].Text() == "" && c.isTSQL() {
			return value.Null, errEscape.New("")
		}
		matches, err := compiled.get(args[1].Text(), textAt(args, 2, ""))
		if err != nil {
			return value.Null, err
		}
		return boolOf(matches(fold(syntax.collation, args[0].Text())))
	})
	if pattern, ok := c.constantText(1); ok && len(c.args) == 2 {
		b.native(syntax.native(pattern))
	}
	return b, nil
}

// native gives SQLite's LIKE, which ignores the case of ASCII letters only, or its GLOB.
func (s likeSyntax) native(pattern string) string {
	const longest = 1000 // far below SQLite's limit on patterns
	subject := "{1}"
	switch {
	case len(pattern) > longest, s.collation.IgnoreAccents, s.classes && strings.Contains(pattern, "["):
		return ""
	case !s.padded || strings.HasSuffix(pattern, "%"):
	case strings.HasSuffix(pattern, " ") || strings.HasSuffix(pattern, "_"):
		return ""
	default:
		subject = "rtrim({1})"
	}
	if !s.collation.IgnoreCase {
		glob := strings.NewReplacer("%", "*", "_", "?", "*", "[*]", "?", "[?]", "[", "[[]").Replace(pattern)
		return fmt.Sprintf("%s GLOB CAST(x'%x' AS TEXT)", subject, glob)
	}
	if IsPlainASCII(pattern) {
		return subject + " LIKE {2}"
	}
	return ""
}

// matcher tests folded text. Most patterns are plain text between percent signs, and need no regular expression.
func (s likeSyntax) matcher(pattern, escape string) (func(text string) bool, error) {
	if escape != "" || strings.ContainsAny(pattern, "_[") || strings.HasSuffix(pattern, " ") {
		re, err := s.compile(pattern, escape, true)
		return re.MatchString, err
	}
	pieces := strings.Split(fold(s.collation, pattern), "%")
	trims := s.padded && !strings.HasSuffix(pattern, "%")
	return func(text string) bool {
		if trims {
			text = strings.TrimRight(text, " ")
		}
		return hasPieces(text, pieces)
	}, nil
}

// hasPieces reports whether a text starts with the first piece, ends with the last, and has the others in order.
func hasPieces(text string, pieces []string) bool {
	last := len(pieces) - 1
	text, found := strings.CutPrefix(text, pieces[0])
	if last == 0 {
		return found && text == ""
	}
	for i := 1; found && i < last; i++ {
		_, text, found = strings.Cut(text, pieces[i])
	}
	return found && strings.HasSuffix(text, pieces[last])
}

// compile turns a pattern into an expression over folded text. Unless anchored, a leading % is left to the search.
func (s likeSyntax) compile(pattern, escape string, anchored bool) (*regexp.Regexp, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return nil, errEscape.New(escape)
	}
	var source strings.Builder
	source.WriteString("(?s)")
	if anchored || !strings.HasPrefix(pattern, "%") {
		source.WriteString("^")
	} else {
		pattern = strings.TrimLeft(pattern, "%")
	}
	for pattern != "" {
		var piece string
		piece, pattern = s.next(pattern, escape)
		source.WriteString(piece)
	}
	if s.padded {
		source.WriteString(" *")
	}
	return compileRegexp(source.String()+"$", "")
}

// matchesNothing stands for a class that is empty or never closed.
const matchesNothing = `[^\x00-\x{10FFFF}]`

func (s likeSyntax) next(pattern, escape string) (piece, rest string) {
	switch {
	case escape != "" && strings.HasPrefix(pattern, escape):
		pattern = pattern[len(escape):]
		if pattern == "" {
			return matchesNothing, ""
		}
	case pattern[0] == '%':
		return ".*", strings.TrimPrefix(pattern, "%")
	case pattern[0] == '_':
		return ".", pattern[1:]
	case pattern[0] == '[' && s.classes:
		members, rest, closed := strings.Cut(pattern[1:], "]")
		if !closed {
			return matchesNothing, ""
		}
		return s.class(members), rest
	}
	r, size := utf8.DecodeRuneInString(pattern)
	return regexp.QuoteMeta(fold(s.collation, string(r))), pattern[size:]
}

func (s likeSyntax) class(members string) string {
	members, negated := strings.CutPrefix(members, "^")
	var class strings.Builder
	for runes := []rune(fold(s.collation, members)); len(runes) > 0; runes = runes[1:] {
		low, high := runes[0], runes[0]
		if len(runes) > 2 && runes[1] == '-' {
			high, runes = runes[2], runes[2:]
		}
		if low <= high {
			fmt.Fprintf(&class, `\x{%x}-\x{%x}`, low, high)
		}
		// A range follows the collation's order, in which accented letters lie beside their plain ones.
		for r := 'à'; s.collation.IgnoreCase && low < high && r <= 'ž'; r++ {
			if plain := withoutAccent(r); low <= plain && plain < high {
				class.WriteRune(r)
			}
		}
	}
	switch {
	case class.Len() == 0 && negated:
		return "."
	case class.Len() == 0:
		return matchesNothing
	case negated:
		return "[^" + class.String() + "]"
	}
	return "[" + class.String() + "]"
}

func bindPatternIndex(c *call) (*Bound, error) {
	syntax := c.likeSyntax()
	compiled := newMemo(func(pattern, _ string) (*regexp.Regexp, error) { return syntax.compile(pattern, "", false) })
	return c.bound("t", c.types.Count, func(args []value.Value) (value.Value, error) {
		re, err := compiled.get(args[0].Text(), "")
		if err != nil {
			return value.Null, err
		}
		text := fold(syntax.collation, args[1].Text())
		if match := re.FindStringIndex(text); match != nil {
			return intOf(position(text, match[0]))
		}
		return intOf(0)
	}), nil
}
