package function

import (
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
)

// SQL Server counts a character beyond the Basic Multilingual Plane as two in nvarchar. While a function
// counts, each half of such a character is replaced by a character of its own, from standIns on.
const (
	firstSurrogate = 0xD800
	standIns       = 0xF0000
)

// inCodeUnits makes a function that counts characters count as the server does.
func inCodeUnits(bind binder) binder {
	return func(c *call) (*Bound, error) {
		b, err := bind(c)
		if err != nil || c.dialect != dialect.SQLServer && c.dialect != dialect.Synapse {
			return b, err
		}
		var unusual []string
		for i, t := range b.Params {
			if t.Unit != value.UTF16Units {
				continue
			}
			if text, constant := c.constantText(i); !constant || hasPairs(text) {
				unusual = append(unusual, NotASCII(placeholder(i)))
			}
		}
		if unusual == nil {
			return b, nil
		}
		if b.Native != "" {
			b.native(unless(strings.Join(unusual, " OR "), b.Native))
		}
		b.Eval = overHalves(b.Eval)
		return b, nil
	}
}

func overHalves(eval evalFunc) evalFunc {
	needsSplit := func(v value.Value) bool { return v.Class() == value.TextClass && hasPairs(v.Text()) }
	return func(args []value.Value) (value.Value, error) {
		if !slices.ContainsFunc(args, needsSplit) {
			return eval(args)
		}
		args = slices.Clone(args)
		for i, v := range args {
			if needsSplit(v) {
				args[i] = value.OfText(splitPairs(v.Text()))
			}
		}
		v, err := eval(args)
		if v.Class() == value.TextClass {
			v = value.OfText(joinPairs(v.Text()))
		}
		return v, err
	}
}

func hasPairs(text string) bool {
	return !convert.IsASCII(text) && strings.ContainsFunc(text, func(r rune) bool { return r > math.MaxUint16 })
}

func splitPairs(text string) string {
	var halves []rune
	for _, unit := range utf16.Encode([]rune(text)) {
		r := rune(unit)
		if utf16.IsSurrogate(r) {
			r += standIns - firstSurrogate
		}
		halves = append(halves, r)
	}
	return string(halves)
}

// joinPairs reverses splitPairs. A half that has lost its partner becomes U+FFFD.
func joinPairs(text string) string {
	var units []uint16
	for _, r := range text {
		if r >= standIns {
			r -= standIns - firstSurrogate
		}
		units = append(units, uint16(r))
	}
	return string(utf16.Decode(units))
}
