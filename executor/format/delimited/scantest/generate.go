package scantest

import (
	"math/rand/v2"
	"strings"

	"copyinto/planner/plan"
)

// Pick chooses one of its arguments.
func Pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Format makes a format that Read covers. Ordinary ones are the most likely, since they take the scanner's fast path.
func Format(r *rand.Rand) plan.Format {
	oneIn := func(n int) bool { return r.IntN(n) == 0 }
	f := plan.DelimitedFormat{
		FieldTerminator: Pick(r, ",", ",", ",", ",", ",", "\t", "|", "||", "¦", ""),
		RowTerminators: Pick(r, []string{"\n"}, []string{"\r\n", "\n"}, []string{"\r\n", "\n"}, []string{"\r\n"},
			[]string{"\n", "\r", "\r\n"}, []string{"|\n"}, []string{";;"}, []string{","}),
		Width: r.IntN(4), EmptyIsText: true,
	}
	if oneIn(4) {
		f.Stream, f.RunOn, f.Width = true, oneIn(2), max(f.Width, 1)
		return plan.Format{Type: plan.Delimited, Delimited: f}
	}
	f.Quote = Pick(r, `"`, `"`, `"`, "'", "", "«")
	f.Escape, f.EscapeUnquoted = Pick(r, "", "", `\`), Pick(r, "", "", `\`, "^")
	f.EscapeAnything, f.StrictQuotes, f.SingleLine, f.Ragged = oneIn(6), oneIn(3), oneIn(6), oneIn(4)
	return plan.Format{Type: plan.Delimited, Delimited: f, TrimSpace: oneIn(5)}
}

// Text makes records for a format, with some share of noise made of everything that means something to it.
func Text(r *rand.Rand, format plan.Format) string {
	f := format.Delimited
	tokens := []string{f.FieldTerminator, f.Quote, f.Quote, f.Escape, f.EscapeUnquoted, " ", "\r", "\n", "|", "é"}
	tokens = append(tokens, f.RowTerminators...)
	noise := Pick(r, 0, 0.03, 0.3)
	word := func() string {
		var text strings.Builder
		for range r.IntN(4) {
			if r.Float64() < noise {
				text.WriteString(Pick(r, tokens...))
			} else {
				text.WriteString(Pick(r, "a", "12", "some longer text, or so it seems"[:r.IntN(16)]))
			}
		}
		return text.String()
	}
	var text strings.Builder
	for range r.IntN(25) {
		fields := make([]string, max(f.Width, 1)+Pick(r, 0, 0, 0, 0, 0, 0, 1, -1))
		for i := range fields {
			fields[i] = word()
			if f.Quote != "" && r.IntN(3) == 0 {
				inside := fields[i] + Pick(r, "", Pick(r, tokens...)) + word()
				fields[i] = f.Quote + strings.ReplaceAll(inside, f.Quote, f.Quote+f.Quote) + f.Quote
			}
		}
		text.WriteString(strings.Join(fields, f.FieldTerminator) + Pick(r, f.RowTerminators...))
	}
	return text.String() + Pick(r, "", "", word())
}
