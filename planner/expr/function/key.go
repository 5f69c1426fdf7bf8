package function

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
	"copyinto/planner/value/variant"
)

// Key returns the function whose results SQLite compares, sorts and groups as
// values of type t should be, or nil when the stored values already do. Keys
// from Eval and from Native are interchangeable, except for decimals: those
// are equal exactly when their stored forms are, and need Eval only to be ordered while some are wide.
func Key(t value.Type) *Bound {
	key := keyFunc(t)
	if key == nil {
		return nil
	}
	b := &Bound{
		Name: "KEY", Params: []value.Type{t}, Result: value.Type{Kind: value.Text},
		Eval: func(args []value.Value) (value.Value, error) { return key(args[0]), nil },
	}
	switch {
	case t.Kind == value.Decimal:
		b.Native = "{1}"
	case t.Kind == value.Text && !types.IsSQLVariant(t):
		b.native(nativeTextKey(t.Collation))
	}
	return b
}

func keyFunc(t value.Type) func(value.Value) value.Value {
	switch {
	case t.MayBeWide():
		return func(v value.Value) value.Value { return decimalKey(v, t.Scale) }
	case types.IsSQLVariant(t):
		return func(v value.Value) value.Value { return boxedKey(t.Collation, v) }
	case t.Kind == value.Text && t.Collation != value.Collation{}:
		return func(v value.Value) value.Value { return value.OfText(textKey(t.Collation, v.Text())) }
	case t.Kind == value.TimestampTZ:
		utc := value.Type{Kind: value.TimestampLTZ, Scale: t.Scale}
		return func(v value.Value) value.Value {
			if key := convert.FromTime(utc, convert.ToTime(t, v, time.UTC)); !key.IsNull() {
				return key
			}
			return v // within hours of the calendar's ends, where it still sorts first or last
		}
	case t.Kind == value.Variant:
		return variantKey
	}
	return nil
}

// Comparer returns the order of two values of type t that are not NULL.
func Comparer(t value.Type) func(a, b value.Value) int {
	if t.Kind.IsExact() {
		return func(a, b value.Value) int {
			if a.Class() == b.Class() && a.Class() != value.TextClass {
				return compareStored(a, b)
			}
			return decimal.Of(a, t.Scale).Cmp(decimal.Of(b, t.Scale))
		}
	}
	if t.Kind == value.UUID {
		return func(a, b value.Value) int { return strings.Compare(uuidKey(a.Text()), uuidKey(b.Text())) }
	}
	key := keyFunc(t)
	if key == nil {
		return compareStored
	}
	isCaseless := t.Kind == value.Text && t.Collation.IgnoreCase && !types.IsSQLVariant(t)
	return func(a, b value.Value) int {
		if isCaseless && convert.IsASCII(a.Text()) && convert.IsASCII(b.Text()) {
			return compareCaseless(t.Collation, a.Text(), b.Text())
		}
		return compareStored(key(a), key(b))
	}
}

// compareCaseless orders ASCII texts as their keys would, without making those.
func compareCaseless(c value.Collation, a, b string) int {
	if c.IgnoreTrailingSpaces {
		a, b = strings.TrimRight(a, " "), strings.TrimRight(b, " ")
	}
	for i := range min(len(a), len(b)) {
		if order := cmp.Compare(unicode.ToLower(rune(a[i])), unicode.ToLower(rune(b[i]))); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// compareStored is SQLite's order: numbers, then text, then blobs.
func compareStored(a, b value.Value) int {
	switch {
	case a.Class() == value.IntClass && b.Class() == value.IntClass:
		return cmp.Compare(a.Int(), b.Int())
	case a.Class() < value.TextClass && b.Class() < value.TextClass:
		return cmp.Compare(a.Float(), b.Float())
	}
	return cmp.Or(cmp.Compare(a.Class(), b.Class()), strings.Compare(a.Text(), b.Text()))
}

// decimalKey spells a decimal with its point at a fixed place, whatever its
// type. A negative one has its digits complemented, and ends above any digit.
func decimalKey(v value.Value, scale int) value.Value {
	var room [2 * types.MaxPrecision]byte
	text, negative := bytes.CutPrefix(decimal.Append(room[:0], v, scale), []byte("-"))
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	key := append(append([]byte{'P', byte('0' + len(whole))}, whole...), bytes.TrimRight(fraction, "0")...)
	if negative {
		key[0], key[1] = 'N', byte('z'-len(whole))
		for i := 2; i < len(key); i++ {
			key[i] = '0' + '9' - key[i]
		}
		key = append(key, '~')
	}
	return value.OfText(value.Alias(key))
}

// variantKey orders booleans, numbers, strings, objects, arrays and null, in that order.
func variantKey(v value.Value) value.Value {
	json := v.Text()
	switch variant.KindOf(json) {
	case variant.Boolean:
		if json == "true" {
			return value.OfReal(-math.MaxFloat64)
		}
		return value.OfReal(math.Inf(-1))
	case variant.Number:
		if strings.ContainsAny(json, "eE") {
			return value.OfReal(v.Float())
		}
		return decimal.Parse(json)
	case variant.String:
		if variant.TypeOf(json) == "VARCHAR" {
			return value.OfText("a" + variant.Unquote(json))
		}
		return value.OfText("b" + json)
	case variant.Object:
		return value.OfText("c" + json)
	}
	return value.OfText("d" + json)
}

// boxedKey orders a sql_variant's values by their families, and within one by value:
// UUIDs, binary, text, exact numbers, floats, then dates and times.
func boxedKey(collation value.Collation, v value.Value) value.Value {
	var key string
	switch t, held := convert.Unbox(v); {
	case t.Kind == value.Text:
		return value.OfText(textKey(collation, held.Text()))
	case t.Kind == value.UUID:
		return value.OfText("\x01" + uuidKey(held.Text()))
	case t.Kind == value.Binary:
		return value.OfText("\x02" + hex.EncodeToString(held.Blob()))
	case t.Kind == value.Float:
		bits := math.Float64bits(held.Float())
		key = fmt.Sprintf("2%016x", bits^(uint64(int64(bits)>>63)|1<<63))
	case t.Kind.IsTemporal():
		key = "3" + convert.ToTime(t, held, time.UTC).Format("2006-01-02 15:04:05.000000000")
	default:
		key = "1" + decimalKey(held, t.Scale).Text()
	}
	return value.OfBlob([]byte(key))
}

// uuidPieces are the starts and lengths of the pieces of a UUID's text, in the order in which SQL Server compares them.
var uuidPieces = [][2]int{{24, 12}, {19, 4}, {16, 2}, {14, 2}, {11, 2}, {9, 2}, {6, 2}, {4, 2}, {2, 2}, {0, 2}}

func uuidKey(text string) string {
	var key strings.Builder
	for _, piece := range uuidPieces {
		key.WriteString(text[min(piece[0], len(text)):min(piece[0]+piece[1], len(text))])
	}
	return key.String()
}

func nativeUUIDKey(operand string) string {
	pieces := make([]string, len(uuidPieces))
	for i, piece := range uuidPieces {
		pieces[i] = fmt.Sprintf("substr(%s, %d, %d)", operand, piece[0]+1, piece[1])
	}
	return strings.Join(pieces, " || ")
}

// UUIDOrder is the function by whose results UUIDs sort. They are equal as they are stored, so have no Key.
func UUIDOrder(t value.Type) *Bound {
	b := &Bound{Name: "UUID_ORDER", Params: []value.Type{t}, Result: value.Type{Kind: value.Text}}
	b.Eval = func(args []value.Value) (value.Value, error) { return textOf(uuidKey(args[0].Text())) }
	return b.native(nativeUUIDKey("{1}"))
}

// textKey puts accented letters beside their plain ones, then tells them apart if the collation does.
func textKey(c value.Collation, text string) string {
	if c.IgnoreTrailingSpaces {
		text = strings.TrimRight(text, " ")
	}
	text = fold(c, text)
	if c.IgnoreCase && !c.IgnoreAccents && !convert.IsASCII(text) {
		if plain := strings.Map(withoutAccent, text); plain != text {
			return plain + "\x01" + text
		}
	}
	return text
}

func nativeTextKey(c value.Collation) string {
	key := "{1}"
	if c.IgnoreTrailingSpaces {
		key = "rtrim(" + key + ")"
	}
	if c.IgnoreCase {
		key = "lower(" + key + ")"
	}
	if c.IgnoreCase || c.IgnoreAccents {
		key = unless(NotASCII("{1}"), key)
	}
	return key
}

// fold removes the differences of case and accent that c ignores, one character for one.
func fold(c value.Collation, text string) string {
	if c.IgnoreCase && convert.IsASCII(text) {
		return strings.ToLower(text)
	}
	if c.IgnoreAccents {
		text = strings.Map(withoutAccent, text)
	}
	if c.IgnoreCase {
		text = strings.Map(foldCase, text)
	}
	return text
}

// foldCase never turns another letter into an ASCII one, so SQLite's NOCASE agrees with it on ASCII patterns.
func foldCase(r rune) rune {
	if folded := unicode.ToLower(unicode.ToUpper(r)); r < utf8.RuneSelf || folded >= utf8.RuneSelf {
		return folded
	}
	return r
}

func withoutAccent(r rune) rune {
	if r < utf8.RuneSelf {
		return r
	}
	parts := norm.NFD.PropertiesString(string(r)).Decomposition()
	base, size := utf8.DecodeRune(parts)
	if mark, _ := utf8.DecodeRune(parts[size:]); unicode.Is(unicode.Mn, mark) {
		return base
	}
	return r
}
