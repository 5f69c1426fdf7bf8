package function

import (
	"slices"
	"strconv"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/types"
)

// call is a use of a function that is being bound.
type call struct {
	env     *Env
	dialect dialect.Dialect
	types   *types.Set
	// name is in upper case.
	name string
	args []Arg
	// particular is set once the binding has depended on an argument's value, and not only on its type.
	particular bool
}

type evalFunc = func(args []value.Value) (value.Value, error)

func newCall(env *Env, name string, args []Arg) *call {
	d := env.Settings.Dialect
	return &call{env, d, types.Of(d), name, args, false}
}

func (c *call) isTSQL() bool { return c.dialect.IsTSQL() }

// params gives the arguments the types of a signature, whose last letter repeats:
//
//	t  text                 i  a 64-bit integer    b  a boolean     d  a date or time of any kind
//	s  text or binary       n  any number          x  as it is
//	y  binary               f  a float             c  see sliced
func (c *call) params(signature string) []value.Type {
	params := make([]value.Type, len(c.args))
	for i := range params {
		params[i] = c.param(i, signature[min(i, len(signature)-1)])
	}
	return params
}

func (c *call) param(i int, letter byte) value.Type {
	t := c.args[i].Type
	switch letter {
	case 's':
		if t.Kind == value.Binary {
			return t
		}
		return c.text(i)
	case 'c':
		return c.sliced()
	case 't':
		return c.text(i)
	case 'y':
		return c.types.Binary
	case 'i':
		return c.integer()
	case 'n':
		return c.number(i)
	case 'f':
		return c.types.Float
	case 'b':
		return c.types.Boolean
	case 'd':
		return c.temporal(i)
	}
	return t
}

// text is an argument's type as text.
func (c *call) text(i int) value.Type {
	// Every number, date and UUID is shorter than this.
	const scalarLength = 64
	switch t := c.args[i].Type; {
	case types.IsSQLVariant(t):
		return types.Unpadded(t)
	case t.Kind == value.Text:
		return t
	case c.isTSQL() && t.Kind == value.Binary:
		return types.Varchar(c.dialect, t.Length)
	case c.isTSQL():
		return types.Varchar(c.dialect, scalarLength)
	}
	return types.Varchar(c.dialect, 0)
}

// integer is a whole-number type that is never wide.
func (c *call) integer() value.Type {
	if c.isTSQL() {
		return types.BigInt
	}
	return c.types.Count
}

// number is an argument's type as a number.
func (c *call) number(i int) value.Type {
	arg := c.args[i]
	switch {
	case arg.Type.Kind.IsNumber():
		return arg.Type
	case arg.Type.Kind == value.Unknown:
		return c.types.Count
	case c.isTSQL() || arg.Type.Kind != value.Text:
		return c.types.Float
	}
	c.particular = true
	if t := c.spelledNumber(arg); t.Kind == value.Decimal {
		return t
	}
	return c.types.Float
}

// temporal is an argument's type as a date or time.
func (c *call) temporal(i int) value.Type {
	switch t := c.args[i].Type; {
	case t.Kind.IsTemporal():
		return t
	case c.isTSQL() && t.Kind != value.Text:
		return types.DateTime
	}
	return c.types.Timestamp
}

// bound binds eval to a signature.
func (c *call) bound(signature string, result value.Type, eval evalFunc) *Bound {
	return &Bound{Params: c.params(signature), Result: result, Eval: eval}
}

// native sets a Native form that holds for every value.
func (b *Bound) native(sql string) *Bound {
	b.Native, b.AnyWidth = sql, true
	return b
}

// nulls sets TakesNulls.
func (b *Bound) nulls() *Bound {
	b.TakesNulls = true
	return b
}

// unless is the SQLite expression sql, but for the rows where condition sends it to Go. NULLs stay with sql.
func unless(condition, sql string) string {
	return "CASE WHEN " + condition + " THEN {go} ELSE " + sql + " END"
}

// NotASCII is the SQLite condition that text has a character that its own functions may mishandle.
func NotASCII(operand string) string {
	return "length(" + operand + ") <> octet_length(" + operand + ")"
}

// placeholder is the Native form of argument i.
func placeholder(i int) string { return "{" + strconv.Itoa(i+1) + "}" }

// placeholders joins the Native forms of all arguments.
func (c *call) placeholders(separator string) string {
	each := make([]string, len(c.args))
	for i := range each {
		each[i] = placeholder(i)
	}
	return strings.Join(each, separator)
}

// resultFunc gives a call's result type.
type resultFunc = func(*call) value.Type

func booleanResult(c *call) value.Type { return c.types.Boolean }
func countResult(c *call) value.Type   { return c.types.Count }
func floatResult(c *call) value.Type   { return c.types.Float }
func textResult(c *call) value.Type    { return c.types.Text }

func nvarcharResult(length int) resultFunc {
	return func(c *call) value.Type { return types.NVarchar(c.dialect, length) }
}

// shorterResult is text no longer than the first argument, and longerResult may be.
// slicedResult is binary when that is.
func shorterResult(c *call) value.Type { return types.Unpadded(c.text(0)) }
func longerResult(c *call) value.Type  { return types.Varying(c.text(0), 0) }
func slicedResult(c *call) value.Type  { return types.Unpadded(c.sliced()) }

// sliced is the type of the first argument of a function that takes some of its characters.
// Snowflake takes the bytes of binary instead, and T-SQL does so in SUBSTRING only.
func (c *call) sliced() value.Type {
	if c.isTSQL() && c.name != "SUBSTRING" {
		return c.text(0)
	}
	return c.param(0, 's')
}

// simple binds a function that needs nothing of its call.
func simple(signature string, result resultFunc, eval evalFunc) binder {
	return func(c *call) (*Bound, error) { return c.bound(signature, result(c), eval), nil }
}

// withNative adds a Native form to a binder's result.
func withNative(sql string, bind binder) binder {
	return func(c *call) (*Bound, error) {
		b, err := bind(c)
		if err != nil {
			return nil, err
		}
		return b.native(sql), nil
	}
}

// constantText is argument i, if there is one and it is constant text.
func (c *call) constantText(i int) (string, bool) {
	c.particular = c.particular || i < len(c.args) && c.args[i].Type.Kind == value.Text
	if i >= len(c.args) || c.args[i].Const == nil || c.args[i].Const.IsNull() || c.args[i].Type.Kind != value.Text {
		return "", false
	}
	return c.args[i].Const.Text(), true
}

// constantInt is argument i, if there is one and it is a constant integer.
func (c *call) constantInt(i int) (int64, bool) {
	c.particular = true
	if i >= len(c.args) || c.args[i].Const == nil || c.args[i].Const.Class() != value.IntClass {
		return 0, false
	}
	return c.args[i].Const.Int(), true
}

func (c *call) notConstant(i int) error { return ErrNotConstant.New(c.name, strconv.Itoa(i+1)) }

// wrongType refuses argument i's type.
func (c *call) wrongType(i int) error {
	return c.refuseType(errArgumentType, i, strings.ToLower(c.name))
}

func (c *call) refuseType(kind *diag.Kind, i int, tsqlName string) error {
	spelled := make([]string, len(c.args))
	for j, arg := range c.args {
		spelled[j] = types.Spell(arg.Type)
	}
	return kind.New(c.name, strings.Join(spelled, ", "), c.args[i].Type.Name, strconv.Itoa(i+1), tsqlName)
}

// common is the type that the given arguments all convert to.
func (c *call) common(args ...Arg) (value.Type, error) {
	var t value.Type
	amongNumbers := !c.isTSQL() && slices.ContainsFunc(args, func(a Arg) bool { return a.Type.Kind == value.Decimal })
	for _, arg := range args {
		if amongNumbers && arg.Type.Kind == value.Text {
			c.particular = true
			arg.Type = c.spelledNumber(arg)
		}
		var err error
		if t, err = types.Common(c.dialect, t, arg.Type); err != nil {
			return t, err
		}
	}
	return t, nil
}

// Common is the type that values convert to where they meet, as in a CASE.
func Common(env *Env, args []Arg) (value.Type, error) {
	return newCall(env, "CASE", args).common(args...)
}

// spelledNumber is the type of the decimal that constant text spells, or else the argument's own.
func (c *call) spelledNumber(arg Arg) value.Type {
	if arg.Const == nil {
		return arg.Type
	}
	shape, ok := convert.ShapeOf(arg.Const.Text(), &convert.Snowflake)
	if !ok || shape.Whole+shape.Places >= types.MaxPrecision {
		return arg.Type
	}
	return types.Decimal(c.dialect, max(shape.Whole, 1)+shape.Places, shape.Places)
}

func (c *call) cast(from, to value.Type, mode convert.Mode) (*convert.Caster, error) {
	return convert.Cast(from, to, mode, c.env.Settings)
}

func textOf(s string) (value.Value, error) { return value.OfText(s), nil }
func intOf(n int) (value.Value, error)     { return value.OfInt(int64(n)), nil }
func boolOf(b bool) (value.Value, error)   { return value.OfBool(b), nil }

// like is s in the storage class of model, which is text or a blob.
func like(model value.Value, s string) (value.Value, error) {
	if model.Class() == value.BlobClass {
		return value.OfBlob(value.OfText(s).Blob()), nil
	}
	return textOf(s)
}

// intAt is an optional integer argument, kept within a range where sums of positions cannot overflow.
func intAt(args []value.Value, i, absent int) int {
	const far = 1 << 40
	if i >= len(args) {
		return absent
	}
	return int(min(max(args[i].Int(), -far), far))
}

// textAt is an optional text argument.
func textAt(args []value.Value, i int, absent string) string {
	if i >= len(args) {
		return absent
	}
	return args[i].Text()
}

func first(args []value.Value) (value.Value, error) { return args[0], nil }
