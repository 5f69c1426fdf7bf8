package function

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

func texts() []entry {
	return []entry{
		{names: "CONCAT", in: snowflake, arity: atLeast(1), inCopy: true, bind: bindConcatenation},
		{names: "CONCAT", in: tsql, arity: atLeast(2), bind: bindTolerantConcatenation},
		{names: "CONCAT_WS", in: all, arity: atLeast(2), bind: bindJoin},
		{names: "LENGTH LEN", in: snowflake, arity: exactly(1), inCopy: true, bind: bindLength},
		{names: "CHAR_LENGTH CHARACTER_LENGTH", in: snowflake, arity: exactly(1), bind: bindLength},
		{names: "BIT_LENGTH", in: snowflake, arity: exactly(1), bind: simple("s", countResult, bitLength)},
		{names: "RTRIMMED_LENGTH", in: snowflake, arity: exactly(1), bind: simple("t", countResult, trimmedLength)},
		{names: "LEN", in: tsql, arity: exactly(1), takes: "p", bind: bindLength},
		{
			names: "OCTET_LENGTH",
			in:    snowflake,
			arity: exactly(1),
			bind:  withNative("octet_length({1})", simple("s", countResult, byteLength)),
		},
		{names: "DATALENGTH", in: tsql, arity: exactly(1), bind: bindDataLength},
		{names: "UPPER", in: all, arity: exactly(1), takes: "p", bind: bindUpper},
		{names: "LOWER", in: all, arity: exactly(1), takes: "p", bind: recasing("lower", strings.ToLower)},
		{names: "UCASE", in: snowflake, arity: exactly(1), bind: bindUpper},
		{names: "LCASE", in: snowflake, arity: exactly(1), bind: recasing("lower", strings.ToLower)},
		{names: "INITCAP", in: snowflake, arity: between(1, 2), bind: simple("t", shorterResult, capitalize)},
		{names: "TRIM", in: all, arity: between(1, 2), takes: "v", inCopy: true, bind: trimming("trim", strings.Trim)},
		{
			names:  "LTRIM",
			in:     all,
			arity:  between(1, 2),
			takes:  "p",
			inCopy: true,
			bind:   trimming("ltrim", strings.TrimLeft),
		},
		{
			names:  "RTRIM",
			in:     all,
			arity:  between(1, 2),
			takes:  "p",
			inCopy: true,
			bind:   trimming("rtrim", strings.TrimRight),
		},
		{names: "LPAD RPAD", in: snowflake, arity: between(2, 3), inCopy: true, bind: orOverBytes(bindPad)},
		{
			names:  "REVERSE",
			in:     all,
			arity:  exactly(1),
			takes:  "p",
			inCopy: true,
			bind:   simple("c", slicedResult, reverse),
		},
		{names: "REPEAT", in: snowflake, arity: exactly(2), bind: bindRepeat},
		{names: "REPLICATE", in: tsql, arity: exactly(2), takes: "px", bind: bindRepeat},
		{names: "SPACE", in: all, arity: exactly(1), bind: bindSpace},
		{names: "QUOTENAME", in: tsql, arity: between(1, 2), bind: simple("t", nvarcharResult(258), quoteName)},
		{names: "COLLATE", in: snowflake, arity: exactly(2), bind: bindCollate},
		{names: "SOUNDEX", in: all, arity: exactly(1), bind: bindSoundex},
		{names: "SOUNDEX_P123", in: snowflake, arity: exactly(1), bind: bindSoundex},
	}
}

// joined is the type of all arguments put end to end.
func (c *call) joined(params []value.Type) value.Type {
	t, length := params[0], 0
	for _, p := range params {
		if common, err := types.Common(c.dialect, t, p); err == nil {
			t = common
		}
		length += longest(p)
	}
	return types.Varying(t, length)
}

func concatenate(args []value.Value) (value.Value, error) {
	size := 0
	for _, v := range args {
		size += len(v.Text())
	}
	if err := checkSize(1, size); err != nil {
		return value.Null, err
	}
	joined := make([]byte, 0, size)
	for _, v := range args {
		joined = append(joined, v.Text()...)
	}
	return like(args[0], value.Alias(joined))
}

func bindConcatenation(c *call) (*Bound, error) {
	if !slices.ContainsFunc(c.args, func(a Arg) bool { return a.Type.Kind != value.Binary }) {
		return c.watchJoined(c.bound("x", c.joined(c.params("x")), concatenate)), nil
	}
	b := c.bound("t", c.joined(c.params("t")), concatenate)
	return c.watchJoined(b.native(c.placeholders(" || "))), nil
}

// bindTolerantConcatenation reads NULL as empty text.
func bindTolerantConcatenation(c *call) (*Bound, error) {
	b := c.bound("t", c.joined(c.params("t")), concatenate).nulls()
	return c.watchJoined(b.native("concat(" + c.placeholders(", ") + ")")), nil
}

func bindJoin(c *call) (*Bound, error) {
	params := c.params("t")
	pieces := slices.Concat(params[1:], repeated(params[0], len(params)-2))
	b := c.bound("t", c.joined(pieces), func(args []value.Value) (value.Value, error) {
		parts := make([]string, 0, len(args))
		for _, v := range args[1:] {
			if !v.IsNull() {
				parts = append(parts, v.Text())
			}
		}
		return textOf(strings.Join(parts, args[0].Text()))
	})
	b.TakesNulls = c.isTSQL() // T-SQL skips a NULL, and Snowflake gives one
	return c.watchJoined(b), nil
}

func byteLength(args []value.Value) (value.Value, error) { return intOf(len(args[0].Text())) }

func bindLength(c *call) (*Bound, error) {
	t := c.param(0, 's')
	if t.Kind == value.Binary {
		return c.bound("s", c.types.Count, byteLength).native("octet_length({1})"), nil
	}
	unit, ignored, sql := value.Characters, "", "octet_length({1})"
	if c.isTSQL() {
		ignored, sql = " ", "length(rtrim({1}))"
	}
	if t.Unit == value.UTF16Units {
		unit = t.Unit
	}
	return c.bound("t", c.types.Count, func(args []value.Value) (value.Value, error) {
		return intOf(convert.Length(strings.TrimRight(args[0].Text(), ignored), unit))
	}).native(unless(NotASCII("{1}"), sql)), nil
}

func bindDataLength(c *call) (*Bound, error) {
	t := c.args[0].Type
	return c.bound("x", c.types.Count, func(args []value.Value) (value.Value, error) {
		t, v := t, args[0]
		if types.IsSQLVariant(t) {
			t, v = convert.Unbox(v)
		}
		switch t.Kind {
		case value.Binary:
			return intOf(len(v.Text()))
		case value.Text:
			return intOf(len(convert.Encode(v.Text(), t)))
		}
		return intOf(types.StorageBytes(t))
	}), nil
}

// bindUpper spells out ß in Snowflake only.
func bindUpper(c *call) (*Bound, error) {
	if c.isTSQL() {
		return recasing("upper", strings.ToUpper)(c)
	}
	inFull := func(text string) string { return strings.ToUpper(strings.ReplaceAll(text, "ß", "ss")) }
	b, err := recasing("upper", inFull)(c)
	if err != nil {
		return nil, err
	}
	const growth = 3
	b.Result = types.Varying(b.Result, growth*b.Result.Length)
	return b, nil
}

func recasing(sqlite string, recase func(string) string) binder {
	eval := func(args []value.Value) (value.Value, error) { return textOf(recase(args[0].Text())) }
	return withNative(unless(NotASCII("{1}"), sqlite+"({1})"), simple("t", shorterResult, eval))
}

func capitalize(args []value.Value) (value.Value, error) {
	delimiters, starts := textAt(args, 1, " \t\n\v\f\r!?@\"^#$&~_,.:;+-*%/|\\[](){}<>"), true
	return textOf(strings.Map(func(r rune) rune {
		recased := unicode.ToLower(r)
		if starts {
			recased = unicode.ToUpper(r)
		}
		starts = strings.ContainsRune(delimiters, r)
		if starts {
			return r
		}
		return recased
	}, args[0].Text()))
}

func trimming(sqlite string, trim func(text, characters string) string) binder {
	return func(c *call) (*Bound, error) {
		return c.bound("t", shorterResult(c), func(args []value.Value) (value.Value, error) {
			return textOf(trim(args[0].Text(), textAt(args, 1, " ")))
		}).native(sqlite + "(" + c.placeholders(", ") + ")"), nil
	}
}

func bindPad(c *call) (*Bound, error) {
	left := c.name == "LPAD"
	return c.bound("tit", longerResult(c), func(args []value.Value) (value.Value, error) {
		text, length, filler := args[0].Text(), max(intAt(args, 1, 0), 0), textAt(args, 2, " ")
		missing := length - utf8.RuneCountInString(text)
		if missing <= 0 || filler == "" {
			return textOf(text[:offsetOf(text, length)])
		}
		padding, err := repeat(filler, missing/utf8.RuneCountInString(filler)+1)
		padding = padding[:offsetOf(padding, missing)]
		if left {
			return value.OfText(padding + text), err
		}
		return value.OfText(text + padding), err
	}), nil
}

func reverse(args []value.Value) (value.Value, error) {
	if args[0].Class() == value.BlobClass {
		data := slices.Clone(args[0].Blob())
		slices.Reverse(data)
		return value.OfBlob(data), nil
	}
	runes := []rune(args[0].Text())
	slices.Reverse(runes)
	return textOf(string(runes))
}

func repeat(text string, count int) (string, error) {
	if err := checkSize(int64(count), len(text)); err != nil {
		return "", err
	}
	return strings.Repeat(text, max(count, 0)), nil
}

// repeated is text so many times. A negative count gives NULL in T-SQL.
func (c *call) repeated(text string, count int) (value.Value, error) {
	if count < 0 && c.isTSQL() {
		return value.Null, nil
	}
	text, err := repeat(text, count)
	return value.OfText(text), err
}

func bindRepeat(c *call) (*Bound, error) {
	t := c.text(0)
	b := c.bound("ti", longerResult(c), func(args []value.Value) (value.Value, error) {
		return c.repeated(args[0].Text(), c.copies(t, args[0].Text(), intAt(args, 1, 0)))
	})
	c.boundCopies(b, t, 1)
	return b, nil
}

// copies is how many of so many copies of text of type t are made. The server stops at the last one that fits whole.
func (c *call) copies(t value.Type, text string, count int) int {
	if !c.env.Settings.Exact || !c.isCapped(t) || text == "" {
		return count
	}
	fitting := types.LongestBounded(t) / convert.Length(text, t.Unit)
	if count > fitting {
		c.env.Settings.Damage.Note(value.CutShort)
	}
	return min(count, fitting)
}

// boundCopies types a function that repeats text of type t as often as argument i says.
func (c *call) boundCopies(b *Bound, t value.Type, i int) {
	if !c.isCapped(t) {
		return
	}
	count, constant := c.constantInt(i)
	if constant && count <= int64(types.LongestBounded(t)/longest(t)) {
		b.Result = types.Varying(t, max(int(count), 1)*t.Length)
		return
	}
	c.watchLength(b, "")
}

func bindSpace(c *call) (*Bound, error) {
	t := types.Varchar(c.dialect, 1)
	b := c.bound("i", types.Varying(t, 0), func(args []value.Value) (value.Value, error) {
		return c.repeated(" ", c.copies(t, " ", intAt(args, 0, 0)))
	})
	c.boundCopies(b, t, 0)
	return b, nil
}

// longestName is the length of sysname.
const longestName = 128

func quoteName(args []value.Value) (value.Value, error) {
	name, quote := args[0].Text(), textAt(args, 1, "[")
	for _, pair := range []string{"[]", "''", `""`, "()", "<>", "{}", "``"} {
		if len(quote) == 1 && strings.Contains(pair, quote) && convert.Length(name, value.UTF16Units) <= longestName {
			return textOf(pair[:1] + strings.ReplaceAll(name, pair[1:], pair[1:]+pair[1:]) + pair[1:])
		}
	}
	return value.Null, nil
}

func bindCollate(c *call) (*Bound, error) {
	name, ok := c.constantText(1)
	if !ok {
		return nil, c.notConstant(1)
	}
	t, err := types.Collate(c.dialect, c.text(0), name)
	return c.bound("t", t, first).native("{1}"), err
}

func bitLength(args []value.Value) (value.Value, error) { return intOf(8 * len(args[0].Text())) }

func trimmedLength(args []value.Value) (value.Value, error) {
	return intOf(utf8.RuneCountInString(strings.TrimRight(args[0].Text(), " ")))
}

// bindSoundex keeps the case of the first letter in Snowflake, and stops at the end of the first word in T-SQL.
func bindSoundex(c *call) (*Bound, error) {
	return c.bound("t", types.Varchar(c.dialect, 5), func(args []value.Value) (value.Value, error) {
		text := args[0].Text()
		if !c.isTSQL() {
			return textOf(soundex(text, c.name == "SOUNDEX_P123"))
		}
		if end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
			text = text[:end]
		}
		return textOf(strings.ToUpper(soundex(text, false)))
	}), nil
}

// soundex leaves out a second letter that sounds as the first does, unless keepsSecond is set.
func soundex(text string, keepsSecond bool) string {
	// The sounds of A to Z. Vowels separate equal sounds, and H and W do not.
	const sounds, length = "0123012-02245501262301-202", 4
	var code []byte
	var last byte
	for _, written := range []byte(text) {
		letter := written &^ 0x20
		if letter < 'A' || letter > 'Z' {
			continue
		}
		switch sound := sounds[letter-'A']; {
		case len(code) == 0 && keepsSecond:
			code = append(code, written)
		case len(code) == 0:
			code, last = append(code, written), sound
		case sound == '-':
		case sound != '0' && sound != last:
			code = append(code, sound)
			fallthrough
		default:
			last = sound
		}
	}
	return string(append(code, "0000"...)[:length])
}
