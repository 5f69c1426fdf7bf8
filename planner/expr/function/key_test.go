package function

import (
	"strings"
	"testing"

	"copyinto/planner/value"
)

func TestCaselessTextsCompareAsTheirKeysDo(t *testing.T) {
	texts := []string{"", " ", "a", "A ", "a\t", "ab", "B", "_", "[", "Z", "z!"}
	for _, c := range []value.Collation{{IgnoreCase: true}, {IgnoreCase: true, IgnoreTrailingSpaces: true}} {
		for _, a := range texts {
			for _, b := range texts {
				if got, want := compareCaseless(c, a, b), strings.Compare(textKey(c, a), textKey(c, b)); got != want {
					t.Errorf("%+v: %q beside %q gives %d, want %d", c, a, b, got, want)
				}
			}
		}
	}
}
