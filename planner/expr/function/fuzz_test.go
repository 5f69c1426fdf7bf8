package function

import (
	"testing"
	"unicode/utf8"

	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
)

// FuzzPatterns passes any text as a pattern or a format, which must give text that is UTF-8, or an error.
func FuzzPatterns(f *testing.F) {
	seeds := []string{"S$9,990.00EEEE", "FM0XX", "#,##0.0#%;(0);'nil'", "E2", `%[^a-c]_\%`, "%-5s %03d %I64x", "(a)|é"}
	for _, seed := range seeds {
		f.Add(seed, "-1,234.5")
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(text) {
			return
		}
		for _, d := range dialect.All {
			number := Arg{types.Decimal(d, 9, 3), new(decimal.Parse("-1234.567"))}
			p, s := Arg{types.Of(d).Text, new(value.OfText(pattern))}, Arg{types.Of(d).Text, new(value.OfText(text))}
			for name, args := range map[string][]Arg{
				"TO_CHAR":        {number, p},
				"TO_NUMBER":      {s, p},
				"FORMAT":         {number, p},
				"LIKE":           {s, p},
				"PATINDEX":       {p, s},
				"FORMATMESSAGE":  {p, s, number},
				"REGEXP_REPLACE": {s, p, s},
				"REPLACE":        {s, p, s},
				"TRANSLATE":      {s, p, p},
				"PARSENAME":      {p, {types.Int, new(value.OfInt(1))}},
			} {
				b, err := Bind(&Env{Settings: value.Settings{Dialect: d}}, name, args)
				if err != nil {
					continue
				}
				var row []value.Value
				for _, arg := range args {
					row = append(row, *arg.Const)
				}
				if v, err := b.Eval(row); err == nil && !utf8.ValidString(v.Text()) {
					t.Errorf("%s gives %q", name, v.Text())
				}
			}
		}
	})
}
