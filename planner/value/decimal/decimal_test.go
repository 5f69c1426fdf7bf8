package decimal_test

import (
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"copyinto/planner/value"
	"copyinto/planner/value/decimal"
)

func TestArithmeticAgreesWithRationals(t *testing.T) {
	numbers := rapid.StringMatching(`-?([0-9]{1,20}|922337203685477580[6-9])(\.[0-9]{1,18})?`)
	rapid.Check(t, func(t *rapid.T) {
		textA, textB, scale := numbers.Draw(t, "a"), numbers.Draw(t, "b"), rapid.IntRange(0, 38).Draw(t, "scale")
		a, b := decimal.Of(decimal.Parse(textA), scale), decimal.Of(decimal.Parse(textB), scale)
		x, _ := new(big.Rat).SetString(textA)
		y, _ := new(big.Rat).SetString(textB)
		same := func(what string, got decimal.Number, want *big.Rat) {
			// FloatString rounds half away from zero too, but keeps the sign of a zero.
			rounded, _ := want.SetString(want.FloatString(scale))
			text := string(decimal.Append(nil, got.Round(scale, decimal.HalfAway).Value(), scale))
			if text != rounded.FloatString(scale) {
				t.Fatalf("%s: got %s, want %s", what, text, rounded.FloatString(scale))
			}
		}
		same("sum", a.Add(b), new(big.Rat).Add(x, y))
		same("difference", a.Sub(b), new(big.Rat).Sub(x, y))
		same("product", a.Mul(b), new(big.Rat).Mul(x, y))
		if y.Sign() != 0 {
			same("quotient", a.Quo(b, scale, decimal.HalfAway), new(big.Rat).Quo(x, y))
		}
		if a.Cmp(b) != x.Cmp(y) {
			t.Fatalf("order: got %d", a.Cmp(b))
		}
	})
}

func TestStoredForms(t *testing.T) {
	for text, want := range map[string]value.Value{
		"5.00":                               value.OfInt(5),
		"-0.0":                               value.OfInt(0),
		"-9223372036854775808":               value.OfInt(-1 << 63),
		"0.10":                               value.OfReal(0.1),
		"1234567890123.45":                   value.OfReal(1234567890123.45),
		"12345678901234.560":                 value.OfText("12345678901234.56"),
		"9223372036854775808":                value.OfText("9223372036854775808"),
		"0." + strings.Repeat("0", 29) + "1": value.OfReal(1e-30),
	} {
		if got := decimal.Parse(text); got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestRoundings(t *testing.T) {
	for r, want := range map[decimal.Rounding]string{
		decimal.HalfAway:   "3 -3 4 0",
		decimal.HalfEven:   "2 -2 4 0",
		decimal.TowardZero: "2 -2 3 0",
		decimal.Floor:      "2 -3 3 0",
		decimal.Ceiling:    "3 -2 4 1",
	} {
		var got []string
		for _, thousandths := range []int64{2500, -2500, 3500, 4} {
			got = append(got, string(decimal.New(thousandths, 3).Round(0, r).Append(nil, 0)))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("rounding %d: got %v, want %s", r, got, want)
		}
	}
}

func TestSnowflakeModels(t *testing.T) {
	for _, c := range [][3]string{
		{"-12.391", "$99.0", "-$12.4"},
		{"0", "$99.0", "  $0.0"},
		{"123.456", "$99.0", " $##.#"},
		{"3987", "B9,999.0", " 3,987.0"},
		{"0", "B9,999.0", "      .0"},
		{"0.1", "TM9", "0.1"},
		{"255", "S0XXX", "+00FF"},
		{"-1", "999.9MI", "  1. -"},
		{"1234.5", "FM$9,999.00", "$1,234.50"},
		{"7", "000", " 007"},
		{"123.456", "9.99EEEE", " 1.23E+02"},
		{"0.25", "FM99%", "25%"},
	} {
		m, _ := decimal.NewModel(c[1])
		if got := string(m.Append(nil, decimal.Of(decimal.Parse(c[0]), 0), 0)); got != c[2] {
			t.Errorf("%s as %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
	for _, c := range [][3]string{
		{"$3,741.72", "$9,999.99", "3741.72"},
		{"12-", "99MI", "-12"},
		{"ae5", "XXX", "2789"},
		{"1,234", "9999", ""},
		{"123", "99", ""},
		{"$5", "9", ""},
	} {
		m, _ := decimal.NewModel(c[1])
		if got, ok := m.Parse(c[0]); ok != (c[2] != "") || ok && got != c[2] {
			t.Errorf("%s by %s: got %q, %v; want %q", c[0], c[1], got, ok, c[2])
		}
	}
}

func TestDotNetFormats(t *testing.T) {
	for _, c := range [][3]string{
		{"1234567.891", "N2", "1,234,567.89"},
		{"-1234.5", "C", "($1,234.50)"},
		{"0.256", "P1", "25.6%"},
		{"42", "D5", "00042"},
		{"255", "x4", "00ff"},
		{"1052.033", "E2", "1.05E+003"},
		{"123456789", "###-##-####", "123-45-6789"},
		{"0.5", "#.##", ".5"},
		{"5", "00.0#", "05.0"},
		{"-0.001", "0.00", "0.00"},
		{"1500000", "#,##0,,'M'", "2M"},
		{"0", "0;(0);nil", "nil"},
		{"12.5", "N0", "13"},
	} {
		format := decimal.DotNetFormat(c[1], &decimal.Invariant)
		if got := string(format(nil, decimal.Of(decimal.Parse(c[0]), 0))); got != c[2] {
			t.Errorf("%s as %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
