// Package sqlgen writes typed expressions as SQLite SQL. Wherever a native
// operator would not mean what the vendor's does, the SQL calls back into Go.
package sqlgen

import (
	"encoding/hex"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"copyinto/planner/expr"
	"copyinto/planner/expr/function"
	"copyinto/planner/value"
)

// The two SQLite functions through which generated SQL reaches Go. The first
// argument of each indexes the Program's callbacks, and the rest are theirs.
const (
	ScalarFunction    = "_go"
	AggregateFunction = "_go_aggregate"
)

// Program is what the SQL of one statement needs beside its text. It grows as that text is written.
type Program struct {
	Scalars    []expr.Func
	Aggregates []func() function.Accumulator
	// Volatile is set when running the SQL uses something up, such as a sequence's values.
	Volatile bool
	// Interrupted, unless nil, gives the error that stops a table function in the middle of its rows.
	Interrupted func() error
	// Precompute, unless nil, gives the column that holds an expression's value, or nil if there is none.
	Precompute func(expr.Expr) expr.Expr
	// ShowsTies is set when the order in which a sort leaves equal keys may show in the result.
	ShowsTies bool
}

// Fragment is a leaf that is already SQL, such as a column or a subquery.
type Fragment struct {
	T   value.Type
	SQL string
	// Wide is set when the value may be a decimal stored as text.
	Wide bool
	// Costly fragments are evaluated no more often than they must be.
	Costly bool
	// Convert is set on a column of rows that come from Go, where a cast needs no call. It gives
	// a further column that holds the cast's result, or NULL if that fails; or "" when it has no room.
	Convert func(*expr.Cast) string
}

// Leaf is a Fragment, or a node that embeds one.
type Leaf interface {
	expr.Expr
	fragment() *Fragment
}

func (f *Fragment) Type() value.Type    { return f.T }
func (f *Fragment) fragment() *Fragment { return f }

// Literal writes a value.
func Literal(v value.Value) string {
	switch v.Class() {
	case value.IntClass:
		return "(" + strconv.FormatInt(v.Int(), 10) + ")"
	case value.RealClass:
		return realLiteral(v.Real())
	case value.BlobClass:
		return "x'" + hex.EncodeToString(v.Blob()) + "'"
	case value.TextClass:
		if strings.ContainsRune(v.Text(), 0) { // which would end the SQL
			return "('' || " + Literal(value.OfBlob(v.Blob())) + ")"
		}
		return "'" + strings.ReplaceAll(v.Text(), "'", "''") + "'"
	}
	return "NULL"
}

// realLiteral scales an integer by powers of two, which is exact. SQLite does not promise to read decimal digits so.
func realLiteral(f float64) string {
	if math.IsInf(f, 0) {
		return "(" + strconv.Itoa(int(math.Copysign(9, f))) + "e999)"
	}
	const mantissaBits, longestShift = 53, 62
	fraction, exponent := math.Frexp(f)
	mantissa := int64(math.Ldexp(fraction, mantissaBits))
	zeros := min(bits.TrailingZeros64(uint64(mantissa)), mantissaBits)
	sql, operator := "("+strconv.FormatInt(mantissa>>zeros, 10)+" * 1.0", " * "
	exponent += zeros - mantissaBits
	if exponent < 0 {
		exponent, operator = -exponent, " / "
	}
	for ; exponent > 0; exponent -= longestShift {
		sql += operator + strconv.FormatInt(1<<min(exponent, longestShift), 10)
	}
	return sql + ")"
}

// callback writes a call of f, which gives blobs if binary is set.
func (p *Program) callback(binary bool, f expr.Func, args ...string) string {
	if len(args) > mostArguments {
		f, args = p.inRelays(f, args)
	}
	if binary {
		inner := f
		f = func(args []value.Value) (value.Value, error) { return padBlob(inner(args)) }
	}
	p.Scalars = append(p.Scalars, f)
	return unpadBlob(binary, ScalarFunction+"("+callArguments(len(p.Scalars)-1, args)+")")
}

// inRelays passes more arguments than one call takes. Each part is a call that sets its values aside for f.
func (p *Program) inRelays(f expr.Func, args []string) (whole expr.Func, parts []string) {
	row := make([]value.Value, len(args))
	for start := 0; start < len(args); start += mostArguments {
		setAside := func(values []value.Value) (value.Value, error) {
			for i, v := range values {
				row[start+i] = v.Clone()
			}
			return value.Null, nil
		}
		parts = append(parts, p.callback(false, setAside, args[start:min(start+mostArguments, len(args))]...))
	}
	return func([]value.Value) (value.Value, error) { return f(row) }, parts
}

// Failure writes an expression that raises err.
func (p *Program) Failure(err error) string {
	return p.callback(false, func([]value.Value) (value.Value, error) { return value.Null, err })
}

func callArguments(index int, args []string) string {
	return strings.Join(append([]string{strconv.Itoa(index)}, args...), ", ")
}

// padBlob adds a byte for unpadBlob to remove, because the driver turns an empty blob into NULL.
func padBlob(v value.Value, err error) (value.Value, error) {
	if err != nil || v.IsNull() {
		return value.Null, err
	}
	return value.OfBlob(append([]byte{0}, v.Text()...)), nil
}

func unpadBlob(binary bool, sql string) string {
	if binary {
		return "substr(" + sql + ", 2)"
	}
	return sql
}
