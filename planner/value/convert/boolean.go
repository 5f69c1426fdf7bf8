package convert

import (
	"strings"

	"copyinto/planner/value"
)

// booleanWords are pairs of false and true.
var booleanWords = []string{"false", "true", "f", "t", "no", "yes", "n", "y", "off", "on", "0", "1"}

func booleanParser(r Rules) parseFunc {
	words := booleanWords
	if r.Booleans == BooleanNumeric {
		words = words[:2]
	}
	return func(text string, _ *[]byte) (value.Value, Outcome) {
		if len(text) == 1 && text[0]-'0' <= 1 {
			return value.OfInt(int64(text[0] - '0')), Outcome{}
		}
		if r.Booleans == BooleanDigit {
			return value.Null, malformed
		}
		text = trimBlanks(text)
		for i, word := range words {
			if len(text) == len(word) && strings.EqualFold(text, word) {
				return value.OfInt(int64(i % 2)), Outcome{}
			}
		}
		if r.Booleans == BooleanNumeric && (isInteger(text) || text == "" && r.BlankIsZero) {
			return value.OfBool(strings.Trim(text, "+-0") != ""), Outcome{}
		}
		return value.Null, malformed
	}
}

// isInteger reports whether text is digits after an optional sign.
func isInteger(text string) bool {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	}
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}
