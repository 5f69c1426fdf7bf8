package convert

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

func textParser(t value.Type, exact, dropSpaces bool) parseFunc {
	page := codePageOf(t)
	general := func(text string, scratch *[]byte) (value.Value, Outcome) {
		var o Outcome
		if t.Unit == value.CodePageBytes && !page.holds(text) {
			o.Flags = OutsideCodePage
			if exact {
				start := len(*scratch)
				*scratch = page.appendBestFit(*scratch, text)
				text = textFrom(scratch, start).Text()
			}
		}
		if t.Length == 0 {
			return value.OfText(text), o
		}
		kept, units := Prefix(text, t.Length, t.Unit)
		if surplus := text[len(kept):]; surplus != "" && (!dropSpaces || strings.TrimLeft(surplus, " ") != "") {
			o.Fault = fault.Truncation
		}
		if t.Padded && units < t.Length {
			return value.OfText(pad(scratch, kept, ' ', t.Length-units)), o
		}
		return value.OfText(kept), o
	}
	longest := sureToFit(t)
	if t.Padded || t.Unit == value.CodePageBytes {
		return func(text string, scratch *[]byte) (value.Value, Outcome) {
			switch {
			case len(text) > longest || !IsASCII(text):
				return general(text, scratch)
			case t.Padded && len(text) < t.Length:
				text = pad(scratch, text, ' ', t.Length-len(text))
			}
			return value.OfText(text), Outcome{}
		}
	}
	return func(text string, scratch *[]byte) (value.Value, Outcome) {
		if len(text) <= longest {
			return value.OfText(text), Outcome{}
		}
		return general(text, scratch)
	}
}

// sureToFit is a length in bytes. No unit is smaller than a byte.
func sureToFit(t value.Type) int { return cmp.Or(t.Length, math.MaxInt32) }

func verbatimLengths(t value.Type) (anyText, ascii int) {
	switch {
	case t.Padded:
		return 0, 0
	case t.Unit == value.CodePageBytes:
		return 0, sureToFit(t)
	}
	return sureToFit(t), sureToFit(t)
}

func pad(scratch *[]byte, text string, filler byte, count int) string {
	start := len(*scratch)
	padded := append(*scratch, text...)
	for range count {
		padded = append(padded, filler)
	}
	*scratch = padded
	return value.Alias(padded[start:])
}

// Prefix is the whole characters of text that fit so many units, and how many units they take.
func Prefix(text string, limit int, unit value.Unit) (kept string, units int) {
	for i, r := range text {
		size := 1
		switch {
		case r < utf8.RuneSelf:
		case unit == value.UTF8Bytes:
			size = utf8.RuneLen(r)
		case unit != value.Characters:
			size = utf16.RuneLen(r)
		}
		if units+size > limit {
			return text[:i], units
		}
		units += size
	}
	return text, units
}

// Length measures text in the given unit.
func Length(text string, unit value.Unit) int {
	if unit == value.UTF8Bytes || IsASCII(text) {
		return len(text)
	}
	_, units := Prefix(text, len(text), unit)
	return units
}
