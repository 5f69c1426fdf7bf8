package function

import "math"

// Go's Pow and Log10 may be a bit or two off, where the servers' C libraries give the nearest float.
// That shows once a result is cut to an integer, so these work in twice the digits.

// double is the sum of two floats, of which low is below the last bit of high.
type double struct{ high, low float64 }

var (
	ln2  = double{math.Ln2, 2.3190468138462996e-17}
	ln10 = double{math.Ln10, -2.1707562233822494e-16}
)

func normalized(high, low float64) double {
	sum := high + low
	return double{sum, low - (sum - high)}
}

func (a double) plus(b double) double {
	sum := a.high + b.high
	fromB := sum - a.high
	return normalized(sum, (a.high-(sum-fromB))+(b.high-fromB)+a.low+b.low)
}

func (a double) times(b double) double {
	product := float64(a.high * b.high)
	return normalized(product, math.FMA(a.high, b.high, -product)+a.high*b.low+a.low*b.high)
}

func (a double) over(b double) double {
	quotient := a.high / b.high
	rest := a.plus(b.times(double{high: -quotient}))
	return normalized(quotient, rest.high/b.high)
}

// exp is e to the power of a, which must leave room in a float's exponent.
func (a double) exp() double {
	const terms = 20
	twos := math.Round(a.high / math.Ln2)
	rest, sum := a.plus(ln2.times(double{high: -twos})), double{high: 1}
	for n := float64(terms); n > 0; n-- {
		sum = sum.times(rest).over(double{high: n}).plus(double{high: 1})
	}
	return double{math.Ldexp(sum.high, int(twos)), math.Ldexp(sum.low, int(twos))}
}

// preciseLog improves on Go's logarithm by one step of Newton's method.
func preciseLog(x float64) double {
	rough := math.Log(x)
	excess := double{high: -rough}.exp().times(double{high: x}).plus(double{high: -1})
	return excess.plus(double{high: rough})
}

// isModerate reports whether x is positive, and far from the ends of a float's range.
func isModerate(x float64) bool { return 1e-280 < x && x < 1e280 }

func power(base, exponent float64) float64 {
	rough := math.Pow(base, exponent)
	whole := base == math.Trunc(base) && exponent == math.Trunc(exponent)
	exact := exponent == 2 || whole && 1 <= rough && rough < 1<<53
	if exact || !isModerate(base) || !isModerate(rough) || base == 1 {
		return rough
	}
	return preciseLog(base).times(double{high: exponent}).exp().high
}

func commonLog(x float64) float64 {
	if !isModerate(x) {
		return logarithm(x, 10)
	}
	return preciseLog(x).over(ln10).high
}
