package grammar

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
)

// longestFuzzed is a statement's worth, which reaches every rule.
const longestFuzzed = 400

func fuzzEachLanguage(f *testing.F, check func(t *testing.T, d dialect.Dialect, text string)) {
	// By default each input that reaches new code is shortened for up to a minute, in which nothing else is tried.
	if limit := flag.Lookup("test.fuzzminimizetime"); limit.Value.String() == limit.DefValue {
		if err := limit.Value.Set("50x"); err != nil {
			f.Fatal(err)
		}
	}
	for d, file := range sampleFiles {
		for _, sample := range samples(f, file) {
			// Building a parser at its first use would count as coverage, which no later run of that input
			// could repeat.
			_, _ = Parse(d, &diag.Source{Text: sample})
			for statement := range strings.Lines(strings.ReplaceAll(sample, "\n ", "\x00")) {
				f.Add(uint8(d), strings.ReplaceAll(statement[:min(len(statement), longestFuzzed)], "\x00", "\n "))
			}
		}
	}
	f.Fuzz(func(t *testing.T, d uint8, text string) {
		check(t, dialect.All[int(d)%len(dialect.All)], text[:min(len(text), longestFuzzed)])
	})
}

// Tokens are in order, masking moves nothing, and quoted text reads back as it was.
func FuzzLexer(f *testing.F) {
	fuzzEachLanguage(f, func(t *testing.T, d dialect.Dialect, text string) {
		end := 0
		for _, token := range Tokens(d, text) {
			if token.Span.Start < end || token.Span.End <= token.Span.Start {
				t.Fatalf("%s: token %+v follows offset %d", d, token, end)
			}
			end = token.Span.End
		}
		if masked := Mask(d, text); len(masked) != len(text) {
			t.Fatalf("%s: masked as %q", d, masked)
		}
		if x, err := ParseExpr(d, Quote(d, text)); err != nil || x.(*Literal).Text != text {
			t.Fatalf("%s: the string reads back as %+v, %v", d, x, err)
		}
		if name, err := ParseName(d, QuoteName(d, text)); err != nil || name.Last().Text != text {
			t.Fatalf("%s: the name reads back as %+v, %v", d, name, err)
		}
	})
}

// A Snowflake piece is the script's own text at the place that it claims.
func FuzzSplitter(f *testing.F) {
	fuzzEachLanguage(f, func(t *testing.T, d dialect.Dialect, text string) {
		lines := strings.Split(text, "\n")
		for _, piece := range split(t, &Splitter{Dialect: d, Interactive: len(text)%2 == 0}, text) {
			first, _, _ := strings.Cut(piece.Source.Text, "\n")
			if !strings.Contains(lines[piece.Source.Line], first) {
				t.Fatalf("%s: %q is not on line %d", d, first, piece.Source.Line+1)
			}
		}
		Detect(text)
	})
}

// Any text gives statements and errors that point into it.
func FuzzGrammar(f *testing.F) { fuzzEachLanguage(f, checkParse) }

// Whole tokens, moved about, reach far deeper into the grammar than random bytes do.
func TestShuffledTokensParseOrFailCleanly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for d, file := range sampleFiles {
		all := samples(t, file)
		pool := Tokens(d, strings.Join(all, "\n"))
		for range 1500 {
			lines := strings.Split(strings.ReplaceAll(all[random.IntN(len(all))], "\n ", " "), "\n")
			var words []string
			for _, token := range Tokens(d, lines[random.IntN(len(lines))]) {
				words = append(words, token.Text)
			}
			for edits := 1 + random.IntN(3); edits > 0 && len(words) > 0; edits-- {
				i := random.IntN(len(words))
				words = [][]string{
					words[:i], slices.Concat(words[:i], words[i+1:]),
					slices.Concat(words[:i], []string{pool[random.IntN(len(pool))].Text}, words[i+random.IntN(2):]),
				}[random.IntN(3)]
			}
			checkParse(t, d, strings.Join(words, " "))
		}
	}
}

func checkParse(t *testing.T, d dialect.Dialect, text string) {
	for s, err := range Statements(d, &diag.Source{Text: text}) {
		if err == nil {
			checkSpans(t, s)
		} else if e := diag.From(err); e.Span.Start > e.Span.End || e.Span.End > len(text) || e.Report(d) == "" {
			t.Fatalf("%s: %v at %v", d, err, e.Span)
		}
	}
}

func BenchmarkOneRowInserts(b *testing.B) {
	text := strings.Repeat("INSERT INTO orders (id, name, amount) VALUES (12345, 'some name', 12.50);\n", 100_000)
	for d := range sampleFiles {
		b.Run(d.String(), func(b *testing.B) {
			for b.Loop() {
				for _, piece := range split(b, &Splitter{Dialect: d}, text) {
					for _, err := range Statements(d, piece.Source) {
						if err != nil {
							b.Fatal(err)
						}
					}
				}
			}
		})
	}
}
