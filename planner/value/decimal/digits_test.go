package decimal_test

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"copyinto/planner/value/decimal"
)

func TestScaledDigitsAreThoseOfTheRational(t *testing.T) {
	check := func(n int64, scale int) {
		want := big.NewRat(n, decimal.Pow10[scale]).FloatString(decimal.WordDigits)
		want = "x" + strings.TrimSuffix(strings.TrimRight(want, "0"), ".")
		if got := string(decimal.AppendScaled([]byte("x"), n, scale)); got != want {
			t.Fatalf("%d at scale %d: got %s, want %s", n, scale, got, want)
		}
	}
	for half := range int64(10_000) {
		check(half*10_000+9999-half, 0)
	}
	for scale := range decimal.WordDigits + 1 {
		for _, power := range decimal.Pow10 {
			check(power, scale)
			check(1-power, scale)
		}
		check(math.MinInt64, scale)
	}
	rapid.Check(t, func(t *rapid.T) {
		check(rapid.Int64().Draw(t, "n"), rapid.IntRange(0, decimal.WordDigits).Draw(t, "scale"))
	})
}

func TestFloatsAreSpelledAsStrconvSpellsThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := float64(rapid.Int64Range(-2e15, 2e15).Draw(t, "n"))
		for _, unit := range decimal.Pow10 {
			short := n / float64(unit)
			for _, f := range []float64{short, math.Nextafter(short, 1), math.Copysign(0, n), n * 1e290} {
				if got, want := string(decimal.AppendFloat(nil, f)), strconv.FormatFloat(f, 'f', -1, 64); got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
		}
	})
}
