package convert

import (
	"strings"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// Mode is the reason for a cast.
type Mode uint8

const (
	// Implicit converts an operand, an argument or a variable's new value.
	Implicit Mode = iota
	// Explicit is CAST.
	Explicit
	// Assign stores into a column, so text that is too long is always an error.
	Assign
)

// Caster converts values of one type to another. It is safe for concurrent use.
type Caster struct {
	// NoOp is set when every stored value stays as it is.
	NoOp bool
	// Native is a SQLite expression over {1} that means the same while the value is not wide; "" when there is none.
	Native string
	// Unchanged is a SQLite condition over {1} under which a value stays as it is; "" when there is none.
	Unchanged string

	apply applyFunc
}

type applyFunc = func(v value.Value) (value.Value, error)

var noOp = &Caster{NoOp: true, Native: "{1}"}

// Apply converts v; NULL stays NULL. The result may alias v.
// With an error whose FaultOf is Truncation, it is the part that fits.
func (c *Caster) Apply(v value.Value) (value.Value, error) {
	if c.NoOp || v.IsNull() {
		return v, nil
	}
	return c.apply(v)
}

// CastRules are the rules by which each dialect's casts read text.
var CastRules = dialect.Table[Rules]{
	dialect.Snowflake: Snowflake,
	dialect.SQLServer: TSQLCast,
	dialect.Fabric:    TSQLCast,
	dialect.Synapse:   TSQLCast,
}

// cast is a conversion that is being compiled.
type cast struct {
	from, to value.Type
	mode     Mode
	value.Settings
}

func compileCast(from, to value.Type, mode Mode, s value.Settings) (*Caster, error) {
	if from == to || from.Kind == value.Unknown || to.Kind == value.Unknown {
		return noOp, nil
	}
	c := &cast{from, to, mode, s}
	switch {
	case types.IsCLR(from), types.IsCLR(to):
		return c.ofCLR()
	case BecomesXML(from, to):
		return c.toXML(0), nil
	case types.IsSQLVariant(from) && types.IsSQLVariant(to):
		return noOp, nil
	case types.IsSQLVariant(from):
		return c.unbox()
	case types.IsSQLVariant(to) && from.Kind != value.Text && s.Dialect.IsTSQL():
		return c.box(), nil
	case c.isUnpackedMoment():
		return nil, diag.NotSupported.New("a cast between " + from.Name + " and " + to.Name)
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	switch {
	case from.Kind.IsSemiStructured():
		return c.fromJSON()
	case to.Kind.IsSemiStructured():
		return c.toJSON(), nil
	case to.Kind == value.Text:
		return c.toText(), nil
	case to.Kind == value.Binary && (from.Kind != value.Text || s.Dialect.IsTSQL()):
		return c.toBinary(), nil
	case from.Kind == value.Text:
		return c.fromText()
	case from.Kind == value.Binary && to.Kind.IsTemporal():
		return c.fromPacked(), nil
	case from.Kind == value.Binary:
		return c.fromBinary(), nil
	case to.Kind.IsTemporal():
		return c.toMoment(), nil
	case from.Kind.IsTemporal():
		return c.daysToNumber(), nil
	}
	return c.betweenNumbers(), nil
}

func (c *cast) check() error {
	if types.Converts(c.Dialect, c.from, c.to) {
		return nil
	}
	explicit := c.convertsExplicitly()
	switch tsql := c.Dialect.IsTSQL(); {
	case explicit && c.mode == Explicit:
		return nil
	case explicit && c.mode == Assign && !tsql && c.from.Kind == value.Text && c.to.Kind == value.Binary:
		return nil
	case tsql && explicit:
		return errImplicitCast.New(c.from.Name, c.to.Name)
	case tsql && c.mode == Explicit:
		return errExplicitCast.New(c.from.Name, c.to.Name)
	case c.mode == Explicit:
		return errCastUnsupported.New(types.Spell(c.from), types.Spell(c.to))
	case !tsql && c.mode == Assign:
		return errAssignType.New(types.Spell(c.from), types.Spell(c.to))
	}
	return types.Clash(c.from, c.to)
}

// isUnpackedMoment reports whether this is one of T-SQL's casts between times and bytes that have no form here.
func (c *cast) isUnpackedMoment() bool {
	if !c.Dialect.IsTSQL() || c.mode != Explicit || c.convertsExplicitly() {
		return false
	}
	from, to := c.from.Kind, c.to.Kind
	return from.IsTemporal() && to == value.Binary || from == value.Binary && to.IsTemporal()
}

// convertsExplicitly lists the conversions that need CAST.
func (c *cast) convertsExplicitly() bool {
	from, to := c.from.Kind, c.to.Kind
	if c.Dialect.IsTSQL() {
		return from == value.Text && to == value.Binary ||
			types.IsLegacyTimestamp(c.from) && (to.IsNumber() || to == value.Boolean) ||
			from == value.Binary && (to == value.Date || to == value.Timestamp) ||
			to == value.Binary && (from == value.Date || types.IsLegacyTimestamp(c.from))
	}
	switch to {
	case value.Text, value.Variant, value.Array:
		return true
	case value.Binary:
		return from == value.Text
	}
	return from == value.Boolean && to.IsExact() || from.IsExact() && to.IsTimestamp()
}

func (c *cast) fromText() (*Caster, error) {
	p, err := NewParser(c.to, c.Settings, CastRules[c.Dialect])
	if err != nil {
		return nil, err
	}
	from := serverName(c.from)
	return &Caster{apply: func(v value.Value) (value.Value, error) {
		converted, o := p.parseKept(c.respelled(v.Text()))
		switch {
		case o.Fault != fault.None:
			return converted, p.err(from, v.Text(), o)
		case o.Flags&EpochAsDate != 0 && !c.Exact:
			return value.Null, p.err(from, v.Text(), malformed).WithHint(epochHint)
		}
		return converted, nil
	}}, nil
}

// respelled rewrites what only T-SQL's casts read: a UUID with more after it, and a float whose exponent follows a D.
func (c *cast) respelled(text string) string {
	switch {
	case c.to.Kind == value.UUID:
		text, length := trimBlanks(text), len(uuidShape)
		if strings.HasPrefix(text, "{") {
			length += len("{}")
		}
		return text[:min(length, len(text))]
	case c.to.Kind == value.Float && c.Dialect.IsTSQL():
		if i := strings.IndexAny(text, "dD"); i >= 0 {
			return text[:i] + "e" + text[i+1:]
		}
	}
	return text
}

const epochHint = "Snowflake would read these digits as seconds since 1970; give a format, as in TO_DATE(x, 'YYYYMMDD'), or use --exact"

// cutsSilently reports whether text or bytes that are too long are cut without an error.
func (c *cast) cutsSilently() bool { return c.Dialect.IsTSQL() && c.mode != Assign }
