package function

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

func slicings() []entry {
	return []entry{
		{names: "SUBSTR SUBSTRING", in: snowflake, arity: between(2, 3), inCopy: true, bind: bindSubstring},
		{names: "SUBSTRING", in: tsql, arity: between(2, 3), takes: "sn", bind: inCodeUnits(bindSubstring)},
		{names: "LEFT RIGHT", in: all, arity: exactly(2), takes: "px", bind: inCodeUnits(bindEnd)},
		{names: "INSERT", in: snowflake, arity: exactly(4), bind: bindSplice},
		{names: "STUFF", in: tsql, arity: exactly(4), takes: "pnnp", bind: inCodeUnits(bindSplice)},
		{
			names:  "SPLIT_PART",
			in:     snowflake,
			arity:  exactly(3),
			inCopy: true,
			bind:   simple("tti", shorterResult, splitPart),
		},
		{names: "STRTOK", in: snowflake, arity: between(1, 3), bind: simple("tti", shorterResult, nthToken)},
		{names: "PARSENAME", in: tsql, arity: exactly(2), bind: simple("ti", shorterResult, parseName)},
	}
}

var (
	errSubstringLength = diag.ServerKind(537, 2, diag.ReachStatement,
		"Invalid length parameter passed to the LEFT or SUBSTRING function.")
	errRightLength = diag.ServerKind(536, 2, diag.ReachStatement,
		"Invalid length parameter passed to the RIGHT function.")
)

// offsetOf is the byte at which text has had so many characters, or its end.
func offsetOf(text string, characters int) int {
	if plain := min(max(characters, 0), len(text)); convert.IsASCII(text[:plain]) {
		return plain
	}
	for i := range text {
		if characters <= 0 {
			return i
		}
		characters--
	}
	return len(text)
}

// position is the number, from 1, of the character at a byte.
func position(text string, offset int) int { return characterCount(text[:offset]) + 1 }

func characterCount(text string) int {
	if convert.IsASCII(text) {
		return len(text)
	}
	return utf8.RuneCountInString(text)
}

// size counts the characters of text, or the bytes of a blob.
func size(v value.Value) int {
	if v.Class() == value.BlobClass {
		return len(v.Text())
	}
	return characterCount(v.Text())
}

// slice is the part of text or a blob from one index, counted from 0, up to another; both may lie outside it.
func slice(v value.Value, from, to int) string {
	text := v.Text()
	from = min(max(from, 0), len(text))
	if v.Class() == value.BlobClass {
		return text[from:min(max(to, from), len(text))]
	}
	text = text[offsetOf(text, from):]
	return text[:offsetOf(text, to-from)]
}

func bindSubstring(c *call) (*Bound, error) {
	b := c.bound("si", slicedResult(c), func(args []value.Value) (value.Value, error) {
		start, length := intAt(args, 1, 1), intAt(args, 2, 2*LongestText)
		switch {
		case c.isTSQL() && length < 0:
			return value.Null, errSubstringLength.New()
		case c.isTSQL():
		case start == 0:
			start = 1
		case start < 0:
			start += size(args[0]) + 1
			if start < 1 {
				length = 0
			}
		}
		return like(args[0], slice(args[0], start-1, start-1+length))
	})
	unusual := "{2} NOT BETWEEN 1 AND 1000000000"
	if len(c.args) == 3 {
		unusual += " OR {3} NOT BETWEEN 0 AND 1000000000"
	}
	if b.Result.Kind == value.Text {
		b.native(unless(unusual, "substr("+c.placeholders(", ")+")"))
	}
	return b, nil
}

func bindEnd(c *call) (*Bound, error) {
	left := c.name == "LEFT"
	negative, sql := errRightLength, "substr({1}, -{2})"
	if left {
		negative, sql = errSubstringLength, "substr({1}, 1, {2})"
	}
	b := c.bound("ci", slicedResult(c), func(args []value.Value) (value.Value, error) {
		from, length := 0, intAt(args, 1, 0)
		if length < 0 && c.isTSQL() {
			return value.Null, negative.New()
		}
		if !left {
			from = size(args[0]) - length
		}
		return like(args[0], slice(args[0], from, from+length))
	})
	if b.Result.Kind == value.Text {
		b.native(unless("{2} NOT BETWEEN 1 AND 1000000000", sql))
	}
	return b, nil
}

func bindSplice(c *call) (*Bound, error) {
	pieces := []value.Type{c.text(0), c.text(3)}
	signature := "tiit"
	if c.args[0].Type.Kind == value.Binary && c.args[3].Type.Kind == value.Binary {
		pieces, signature = []value.Type{c.args[0].Type, c.args[3].Type}, "xiix"
	}
	b := c.bound(signature, c.joined(pieces), func(args []value.Value) (value.Value, error) {
		start, length := intAt(args, 1, 0), intAt(args, 2, 0)
		if c.isTSQL() && (start < 1 || start > size(args[0]) || length < 0 || args[2].IsNull()) {
			return value.Null, nil
		}
		return like(args[0], slice(args[0], 0, start-1)+args[3].Text()+slice(args[0], start-1+length, 2*LongestText))
	})
	b.TakesNulls = c.isTSQL() // STUFF inserts nothing for NULL
	if b.Result.Length == 0 && c.isCapped(pieces...) {
		c.watchLength(b, "")
	}
	return b, nil
}

func splitPart(args []value.Value) (value.Value, error) {
	text, delimiter, n := args[0].Text(), args[1].Text(), intAt(args, 2, 1)
	if delimiter == "" {
		return textOf(text)
	}
	if n < 0 {
		n += strings.Count(text, delimiter) + 2
		if n < 1 {
			return textOf("")
		}
	}
	for part := range strings.SplitSeq(text, delimiter) {
		n--
		if n <= 0 {
			return textOf(part)
		}
	}
	return textOf("")
}

func nthToken(args []value.Value) (value.Value, error) {
	delimiters, n := textAt(args, 1, " "), intAt(args, 2, 1)
	if n < 1 {
		return value.Null, errArgument.New("STRTOK", strconv.Itoa(n), "tokens are counted from 1")
	}
	isDelimiter := func(r rune) bool { return strings.ContainsRune(delimiters, r) }
	for token := range strings.FieldsFuncSeq(args[0].Text(), isDelimiter) {
		n--
		if n == 0 {
			return textOf(token)
		}
	}
	return value.Null, nil
}

// parseName takes the nth part, from the right, of a name with up to four.
func parseName(args []value.Value) (value.Value, error) {
	const mostParts = 4
	tooLong := func(part string) bool { return convert.Length(part, value.UTF16Units) > longestName }
	var parts []string
	for rest, more := args[0].Text(), true; more && len(parts) <= mostParts; {
		var quoted, part string
		for _, pair := range []string{"[]", `""`} {
			inside, opened := strings.CutPrefix(rest, pair[:1])
			if inner, after, closed := strings.Cut(inside, pair[1:]); opened && closed {
				quoted, rest = inner, after
			}
		}
		part, rest, more = strings.Cut(rest, ".")
		parts = append(parts, quoted+part)
	}
	i := len(parts) - intAt(args, 1, 0)
	if len(parts) > mostParts || i < 0 || i >= len(parts) || parts[i] == "" || slices.ContainsFunc(parts, tooLong) {
		return value.Null, nil
	}
	return textOf(parts[i])
}
