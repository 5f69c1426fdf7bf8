package snowflake

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"copyinto/executor/script"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/scope"
	"copyinto/planner/value"
	"copyinto/planner/value/convert"
	"copyinto/planner/value/decimal"
	"copyinto/planner/value/types"
	"copyinto/planner/value/variant"
)

var (
	errBadBinding = &diag.Kind{Text: "the value bound to :{1} is not a valid {2}"}
	errRagged     = &diag.Kind{Text: "the arrays that are bound differ in length"}
)

type binding struct {
	Type   string      `json:"type"`
	Values boundValues `json:"value"`
}

// boundValues is one value, or an array with one for each row.
type boundValues struct {
	list    []scalar
	isArray bool
}

func (b *boundValues) UnmarshalJSON(text []byte) error {
	b.isArray = text[0] == '['
	if b.isArray {
		return json.Unmarshal(text, &b.list)
	}
	b.list = make([]scalar, 1)
	return b.list[0].UnmarshalJSON(text)
}

// boundTable is a request's bindings. Without arrays it has one row.
type boundTable struct {
	// names are in order, numbers by their value.
	names   []string
	columns []binding
	rows    int
}

func readBindings(bindings map[string]binding) (*boundTable, error) {
	table := &boundTable{rows: 1}
	table.names = slices.SortedFunc(maps.Keys(bindings), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	})
	hasArray := false
	for _, name := range table.names {
		column := bindings[name]
		table.columns = append(table.columns, column)
		if !column.Values.isArray {
			continue
		}
		if hasArray && len(column.Values.list) != table.rows {
			return nil, errRagged.New()
		}
		hasArray, table.rows = true, len(column.Values.list)
	}
	return table, nil
}

// row gives one row's values. One that is not in an array goes with every row.
func (t *boundTable) row(index int) ([]script.Binding, error) {
	args := make([]script.Binding, len(t.columns))
	for i, column := range t.columns {
		var bound scalar
		switch list := column.Values.list; {
		case column.Values.isArray:
			bound = list[index]
		case len(list) > 0:
			bound = list[0]
		}
		datum, ok := datumOf(strings.ToUpper(column.Type), bound)
		if !ok {
			return nil, errBadBinding.New(t.names[i], column.Type)
		}
		args[i] = script.Binding{Name: t.names[i], Datum: datum}
	}
	return args, nil
}

var everyday = types.Of(dialect.Snowflake)

// boundTypes are the types that drivers name, each with the way to read its text.
var boundTypes = map[string]struct {
	value.Type
	read func(t value.Type, text string) (value.Value, bool)
}{
	"TEXT":          {everyday.Text, readText},
	"ANY":           {everyday.Text, readText},
	"FIXED":         {everyday.Int, nil},
	"REAL":          {everyday.Float, readFloat},
	"BOOLEAN":       {everyday.Boolean, readBoolean},
	"BINARY":        {everyday.Binary, readBinary},
	"DATE":          {everyday.Date, readMoment},
	"TIME":          {everyday.Time, readMoment},
	"TIMESTAMP":     {everyday.Timestamp, readMoment},
	"TIMESTAMP_NTZ": {everyday.Timestamp, readMoment},
	"TIMESTAMP_LTZ": {everyday.Instant, readMoment},
	"TIMESTAMP_TZ":  {everyday.Zoned, readMoment},
	"VARIANT":       {types.Variant, readJSON},
	"OBJECT":        {types.Object, readJSON},
	"ARRAY":         {types.Array, readJSON},
}

func datumOf(typeName string, bound scalar) (_ scope.Datum, ok bool) {
	t, isKnown := boundTypes[typeName]
	switch {
	case !bound.given: // drivers can only guess at a NULL's type
		return scope.Datum{}, true
	case !isKnown:
		return scope.Datum{}, false
	case t.Kind == value.Decimal:
		return readNumber(bound.text)
	}
	v, ok := t.read(t.Type, bound.text)
	return scope.Datum{Type: t.Type, Value: v}, ok
}

// readNumber gives a number the type that it would have as a literal.
func readNumber(text string) (_ scope.Datum, ok bool) {
	digits, isNegative := strings.CutPrefix(text, "-")
	if digits == "" || !isDigit(digits[0]) && digits[0] != '.' {
		return scope.Datum{}, false
	}
	t, v, err := convert.NumberLiteral(dialect.Snowflake, digits)
	switch {
	case err != nil || !isNegative:
	case t.Kind == value.Float:
		v = value.OfFloat(-v.Float())
	default:
		v = decimal.Of(v, t.Scale).Neg().Value()
	}
	return scope.Datum{Type: t, Value: v}, err == nil
}

func readText(_ value.Type, text string) (value.Value, bool) { return value.OfText(text), true }

func readFloat(_ value.Type, text string) (value.Value, bool) {
	f, err := strconv.ParseFloat(text, 64)
	return value.OfFloat(f), err == nil
}

func readBoolean(_ value.Type, text string) (value.Value, bool) {
	b, err := strconv.ParseBool(text)
	return value.OfBool(b), err == nil
}

func readBinary(_ value.Type, text string) (value.Value, bool) {
	data, err := hex.DecodeString(text)
	return value.OfBlob(data), err == nil
}

func readJSON(t value.Type, text string) (value.Value, bool) {
	stored, err := variant.Parse(text)
	switch {
	case err != nil || stored == "":
		return value.Null, err == nil
	case t.Kind == value.Object && variant.KindOf(stored) != variant.Object:
		return value.Null, false
	case t.Kind == value.Array && variant.KindOf(stored) != variant.Array:
		return value.Null, false
	}
	return value.OfText(stored), true
}

// longestMoment is more than the nanoseconds of the year 9999 and an offset take.
const longestMoment = 40

// readMoment reads milliseconds since 1970 for a date, and otherwise nanoseconds, which an offset may follow.
func readMoment(t value.Type, text string) (value.Value, bool) {
	digits, zone, isZoned := strings.Cut(text, " ")
	if len(text) > longestMoment {
		return value.Null, false
	}
	count, ok := new(big.Int).SetString(digits, 10)
	if !ok {
		return value.Null, false
	}
	if t.Kind == value.Date {
		count.Mul(count, big.NewInt(int64(time.Millisecond)))
	}
	seconds, nanos := new(big.Int).DivMod(count, big.NewInt(int64(time.Second)), new(big.Int))
	minutes, err := zoneBias, error(nil)
	if isZoned {
		minutes, err = strconv.Atoi(zone)
	}
	const bitsOfSeconds = 40
	if err != nil || minutes <= 0 || minutes >= 2*zoneBias || seconds.BitLen() > bitsOfSeconds {
		return value.Null, false
	}
	instant := time.Unix(seconds.Int64(), nanos.Int64()).In(time.FixedZone("", (minutes-zoneBias)*60))
	v := convert.FromTime(t, instant)
	return v, !v.IsNull()
}

// placeholdersOf lists a tree's ? and :n in the order of the text.
func placeholdersOf(n grammar.Node) (found []*grammar.Variable) {
	grammar.Walk(n, func(n grammar.Node) bool {
		if v, ok := n.(*grammar.Variable); ok && (v.Name == "?" || v.Name[0] == ':') {
			found = append(found, v)
		}
		return true
	})
	slices.SortFunc(found, func(a, b *grammar.Variable) int { return cmp.Compare(a.Span().Start, b.Span().Start) })
	return found
}

// shareOf gives one of several statements its values, and leaves the rest. Each ? uses one up.
func shareOf(stmt grammar.Statement, args []script.Binding) (own, rest []script.Binding) {
	if len(args) == 0 {
		return nil, nil
	}
	for _, v := range placeholdersOf(stmt) {
		switch {
		case v.Name != "?":
			return args, args
		case len(own) < len(args):
			own = append(own, script.Binding{Datum: args[len(own)].Datum})
		}
	}
	return own, args[len(own):]
}
