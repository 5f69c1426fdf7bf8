package convert

import (
	"testing"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

func TestSpreadsheetHabits(t *testing.T) {
	rules := Rules{
		Spreadsheet: Spreadsheet{Currency: "$", Accounting: true, SerialDates: true},
		Thousands:   ",",
		Dates:       TSQLDates,
	}
	set := types.Of(value.Settings{}.Dialect)
	for to, cases := range map[value.Type]map[string]string{
		set.Float: {
			"$1,200.5": "1200.5",
			"-$2":      "-2",
			"$-2":      "-2",
			"$ (2)":    "-2",
			"($2)":     "-2",
			"2\u00a0$": "2",
			"2-":       "-2",
			"−2":       "-2",
			"2":        "2",
			"$":        "",
			"()":       "",
			"-":        "",
			"$$2":      "",
			"$2$":      "",
			"(-2)":     "",
			"-2-":      "",
			"€2":       "",
			"2$3":      "",
			"(2":       "",
		},
		set.Date:      {"46053": "2026-01-31", "61": "1900-03-01", "2026-01-31": "2026-01-31", "60": "", "4e4": ""},
		set.Timestamp: {"46054.4270833333": "2026-02-01 10:15:00", "46054,5": "2026-02-01 12:00:00"},
	} {
		p, err := NewParser(to, value.Settings{}, rules)
		if err != nil {
			t.Fatal(err)
		}
		for text, want := range cases {
			got, outcome := p.Parse(text, new([]byte))
			expected, _ := p.Parse(want, new([]byte))
			if (outcome.Fault != fault.None) != (want == "") || got != expected {
				t.Errorf("%q as %s: got %v, %v; want %q", text, to.Name, got, outcome, want)
			}
		}
	}
}
