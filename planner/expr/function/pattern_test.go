package function

import (
	"math/rand/v2"
	"testing"

	"copyinto/grammar/must"
	"copyinto/planner/value"
)

func TestAPlainPatternMatchesAsItsRegularExpressionDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	draw := func(letters ...string) (text string) {
		for range r.IntN(6) {
			text += letters[r.IntN(len(letters))]
		}
		return text
	}
	matched := 0
	for range 5000 {
		s := likeSyntax{collation: value.Collation{IgnoreCase: r.IntN(2) == 0}, padded: r.IntN(2) == 0}
		pattern, text := draw("a", "A", "É", " ", "%", "%"), fold(s.collation, draw("a", "a", "é", " ", "\n"))
		want := must.Get(s.compile(pattern, "", true)).MatchString(text)
		if got := must.Get(s.matcher(pattern, ""))(text); got != want {
			t.Fatalf("%+v: %q LIKE %q is %t", s, text, pattern, got)
		}
		if want {
			matched++
		}
	}
	if matched < 300 {
		t.Errorf("only %d texts have matched", matched)
	}
}
